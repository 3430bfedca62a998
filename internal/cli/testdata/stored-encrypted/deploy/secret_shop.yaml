apiVersion: v1
kind: Secret
metadata:
  name: shop
  namespace: shop
  annotations:
    lastmile.dev/source: shop/templates/all.yaml
    lastmile.dev/release: shop
    lastmile.dev/origin: Secret/shop
    lastmile.dev/digests: '{"salt":"63HDCJYTBW7Z7Z2ZJCHJJPYZIY","keys":{"password":"light:73134b58201a1951","pin":"842e77a4e10826ab","url":"light:7a28b538aed46ff5","user":"1e3b5540425835ec"},"written":"1e3b5540425835ec","ciphertext":"d084b65b66b98bbe"}'
stringData:
  password: ENC[AES256_GCM,data:AdqdOB1tz+TseN65IGIFNQ==,iv:IF+bwEX/2y7UO7mH3X1Hg3ANBFeekGibNmHI5APGJcg=,tag:bFc6ZhQQSKG5jkzoHGoAlA==,type:str]
  pin: ENC[AES256_GCM,data:5buXUw==,iv:l9ui+jEUajRz6Dc4D3ffEoSV/Lmqzk93KUiPbKLVyXQ=,tag:HJ9bVZUCitBbfky6KWFfQA==,type:str]
  url: ENC[AES256_GCM,data:00ji5SAxsT1xq7EZihJHXptaO6kZ0NvVaPaMVAc=,iv:F8zGUluqdGxn+fmxyXmrNE7xgU87gqWLvOJdIgdBqRc=,tag:jBR6PXwjFldNPJMikJ3xhg==,type:str]
  user: ENC[AES256_GCM,data:mIwZ4w==,iv:xSerAagfqqq4Hms7M8fNBP060MV+Be5VrtSaFmamEv8=,tag:rCPOtu9NXiuo1Bb/FwdhUQ==,type:str]
sops:
  age:
  - enc: |
      -----BEGIN AGE ENCRYPTED FILE-----
      YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBQeWQxNEhOVE91dzltL0gx
      VTVOMjIzMUhGYXBXS3RySUxha2pJcUo1cnh3ClRoTTdsKzBYRWY1OHcrZlRFeVA1
      Wkg1RGhhUktMVU8xbVFOMnVzNWpIUGMKLS0tIC83dHRPaU5GdjFBWkdrTmcwcWFF
      U3hXRVFWNXczdUZUcnNpWEw0b3M0MGcKh4eZfKgW+IsJJAGowpepe9OLprwq5FKA
      /C/cYYz9hSZfUX2NSXUAiDQ38NHJZ5tDFMAQNVXF0ZqdeY97t4JcxA==
      -----END AGE ENCRYPTED FILE-----
    recipient: age10nlqsruq8qzwf5ajq0lqs50ec8fd44stsqknyetc06vga9l55pes2l8csu
  encrypted_regex: ^(data|stringData)$
  lastmodified: "2027-01-02T17:45:04Z"
  mac: ENC[AES256_GCM,data:rMGbA6z9f4Sp6GEtOC6nTHqzgKQAn5wlawxeGbWi3jtV2anmwTq7EjEpbsDgsCb9Rh2XBC7SP1woFkmVhbRfFBOLLFAWkXjjcrT1ZWw8l2S8cY3k5Re266Puzvvlj984YmKx+4PVG+IDn7VaKpisy9cKETKMptno59X1LILFi6c=,iv:jvd0T+gEBudRxaw7yuLuGLyTicnKAEP9fTXe41m07aU=,tag:7ORT3aL6VB1Unjn5FJokFg==,type:str]
  mac_only_encrypted: true
  version: 3.9.0
