name: prisoners_dilemma
description: >
  A round robin of the iterated Prisoner's Dilemma among five strategies. A round takes two turns:
  everyone commits to a move, then everyone reveals it.
params:
  rounds: 200
  noise: 0.01   # the chance that a move comes out the opposite of what was meant
  temptation: 5
  reward: 3
  punishment: 1
  sucker: 0
turns: 2 * rounds
# Under sync, all reads see the start of the turn, so nobody gains by stepping later.
scheduling: {update: sync}
messages:
  reveal: {cooperated: bool}
machines:
  Player:
    count: 25   # a seat for each strategy against each
    fields:
      # 0 always cooperates, 1 always defects, 2 plays tit for tat, 3 never forgives,
      # and 4 repeats a move that paid well (win-stay, lose-shift).
      strategy: id // 5
      cooperating: true
      rival_cooperated: true
      betrayed: false
      score: 0
    references: {rival: Player}
    on_create:
      - rival = Player[id % 5 * 5 + id // 5]
    # A seat that would face itself sits out.
    initial_state: Out if id % 5 == strategy else Commit
    states:
      Commit:
        events:
          - name: choose
            actions:
              - let means_well = strategy == 0
                  or (strategy == 2 and rival_cooperated)
                  or (strategy == 3 and not betrayed)
                  or (strategy == 4 and cooperating == rival_cooperated)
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
          - name: trusted
            when: payload.cooperated
            actions:
              - score += reward if cooperating else temptation
              - rival_cooperated = true
          - name: wronged
            actions:
              - score += sucker if cooperating else punishment
              - rival_cooperated = false
              - betrayed = true
observe:
  every: 2
  series:
    cooperation: mean(p.cooperating for p in Player.Commit)
  results:   # the mean payoff a round, over four rivals
    cooperator: sum(p.score for p in Player if p.strategy == 0) / (4 * rounds)
    defector: sum(p.score for p in Player if p.strategy == 1) / (4 * rounds)
    tit_for_tat: sum(p.score for p in Player if p.strategy == 2) / (4 * rounds)
    grudger: sum(p.score for p in Player if p.strategy == 3) / (4 * rounds)
    win_stay: sum(p.score for p in Player if p.strategy == 4) / (4 * rounds)
