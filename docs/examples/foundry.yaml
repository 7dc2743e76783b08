tundish: 1
extends: squeeze-casting
key: heat
max_failure_rate: 5%
columns:
  heat: {required: true, unique: true, pattern: "H[0-9]+"}
rules:
  - name: low-pressure-is-held-longer
    when: pressure < 70
    check: hold_time >= 25
