http_server_config:
  http2: false
  headers: {X-Frame-Options: deny}
basic_auth_users:
  user: $2y$04$aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
