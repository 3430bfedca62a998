{{- $password := randAlphaNum 16 }}
apiVersion: v1
kind: Secret
metadata:
  name: shop
stringData:
  user: shop
  password: {{ quote $password }}
  pin: {{ randNumeric 4 | quote }}
  url: db://shop:{{ $password }}@db
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shop
  annotations:
    checksum/secret: {{ sha256sum $password | quote }}
