name: voter
description: Voters who disagree with a friend give in, or find a new friend. A few change their minds.
params: {n: 100000, horizon: 200}
turns: horizon
networks:
  friends: {of: Voter, ring: {degree: 8}}
machines:
  Voter:
    count: n
    fields: {opinion: chance(0.5)}
    events:
      - when: chance(0.05)
        actions: [opinion = not opinion]
      - actions:
          - let friend = pick(friends)
          - if: friend == none or friend.opinion == opinion
            then: [return]
          - if: chance(0.5)
            then: [opinion = friend.opinion, return]
          - let stranger = pick(Voter)
          - if: stranger != self and stranger not in friends
            then: ["unlink(friends, friend)", "link(friends, stranger)"]
observe:
  results:
    work: n * horizon
    discord: count(f for v in Voter for f in v.friends if f.opinion != v.opinion) / (8 * n)
