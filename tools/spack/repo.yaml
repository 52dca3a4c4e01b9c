repo:
  namespace: orrery
