name: adaptive_voter
description: Voters who disagree with a friend either give in, or find a new friend.
params:
  n: 1000
  mean_degree: 4.0
  rewiring: 0.4  # the chance of finding a new friend, and not giving in
turns: 200
networks:
  friends: {of: Voter, erdos_renyi: {mean_degree: mean_degree}}
machines:
  Voter:
    count: n
    fields: {opinion: chance(0.5)}
    events:
      - name: talk
        actions:
          - let friend = pick(friends)
          - if: friend == none or friend.opinion == opinion
            then: [return]
          - if: not chance(rewiring)
            then: [opinion = friend.opinion, return]
          - let stranger = pick(Voter)
          - if: stranger != self and stranger not in friends
            then: ["unlink(friends, friend)", "link(friends, stranger)"]
observe:
  every: 10
  series:
    # Each link is seen from both its ends.
    friendships: sum(count(v.friends) for v in Voter) / 2
    discord: count(f for v in Voter for f in v.friends if f.opinion != v.opinion) / 2
  results:
    minority: min(mean(v.opinion for v in Voter), mean(not v.opinion for v in Voter))
    discordant: count(f for v in Voter for f in v.friends if f.opinion != v.opinion) / 2
