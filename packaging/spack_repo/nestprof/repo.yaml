repo:
  namespace: nestprof
  api: v2.0
