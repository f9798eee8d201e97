- targets: &all
    - gpu1:9100
    - "10.0.0.7"
  labels: {rack: a}
- targets: *all
