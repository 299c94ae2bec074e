repo:
  namespace: campaign
  api: v2.0
