name: prisoners_dilemma
description: >
  A round robin of the iterated Prisoner's Dilemma among five strategies. A round takes two turns:
  everyone commits to a move, then everyone reveals it.
enums:
  # A grudger never forgives, and win_stay repeats a move that paid well.
  Strategy: [cooperator, defector, tit_for_tat, grudger, win_stay]
params:
  rounds: 200
  noise: 0.01   # the chance that a move comes out the opposite of what was meant
  temptation: 5
  reward: 3
  punishment: 1
  sucker: 0
tables:   # by whether a player cooperates, and then by whether its rival does
  points: [[punishment, temptation], [sucker, reward]]
turns: 2 * rounds
# Under sync, all reads see the start of the turn, so nobody gains by stepping later.
scheduling: {update: sync}
messages:
  reveal: {cooperated: bool}
machines:
  Player:
    count: 25   # a seat for each strategy against each
    fields:
      strategy: Strategy[id // 5]
      cooperating: true
      rival_cooperated: true
      betrayed: false
      score: 0
    references: {rival: Player}
    on_create:
      - rival = Player[id % 5 * 5 + id // 5]
    # A seat that would face itself sits out.
    initial_state: Out if id % 5 == id // 5 else Commit
    states:
      Commit:
        events:
          - name: choose
            actions:
              - let means_well = strategy == cooperator
                  or (strategy == tit_for_tat and rival_cooperated)
                  or (strategy == grudger and not betrayed)
                  or (strategy == win_stay and cooperating == rival_cooperated)
              - cooperating = means_well != chance(noise)
            to: Reveal
      Reveal:
        events:
          - name: show
            actions:
              - emit_message: {message: reveal, target: rival, payload: [cooperating]}
            to: Commit
      Out: {passive_on_entry: true}
    messages_accepted:
      reveal:
        handlers:
          - actions:
              - score += points[cooperating, payload.cooperated]
              - rival_cooperated = payload.cooperated
              - betrayed = betrayed or not payload.cooperated
observe:
  every: 2
  series:
    cooperation: mean(p.cooperating for p in Player.Commit)
  results:   # the mean payoff a round, over four rivals
    payoff: {value: sum(p.score for p in Player) / (4 * rounds), by: Player.strategy}
