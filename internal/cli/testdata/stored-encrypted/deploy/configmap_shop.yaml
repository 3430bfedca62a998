apiVersion: v1
kind: ConfigMap
metadata:
  name: shop
  namespace: shop
  annotations:
    checksum/secret: "fdd0d35fcf078a180bb1a6982e8def234554c7e8314537b623d9a3a823cd7401"
    lastmile.dev/source: shop/templates/all.yaml
    lastmile.dev/release: shop
    lastmile.dev/origin: ConfigMap/shop
