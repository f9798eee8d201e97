tls_server_config:
  cert: none
  key: none
  min_version: TLS12
  client_auth_type: RequestClientCert
  curve_preferences: [X25519]
  cipher_suites: [TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256]
