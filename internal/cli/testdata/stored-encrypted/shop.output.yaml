apiVersion: lastmile.dev/v1alpha1
kind: StorageRecord
metadata:
  name: shop
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  # Output folders hold this release's generated values for these. "" is a render with no environment.
  environments:
  - production
