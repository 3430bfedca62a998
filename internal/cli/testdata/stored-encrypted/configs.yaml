apiVersion: lastmile.dev/v1alpha1
kind: RenderHelm
metadata:
  name: shop
spec:
  chart: {source: chart}
  namespace: shop
  environments: {production: {}}
---
apiVersion: lastmile.dev/v1alpha1
kind: EncryptSecrets
metadata:
  name: shop
spec:
  sops: {age: [age10nlqsruq8qzwf5ajq0lqs50ec8fd44stsqknyetc06vga9l55pes2l8csu]} # Its private half was never kept.
