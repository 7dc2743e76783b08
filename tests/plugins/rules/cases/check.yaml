- name: arithmetic is decimal
  columns: {a: number, b: number}
  rules: [{check: a + b <= 0.3}]
  table: {a: [0.1, 0.1], b: [0.2, 0.2000001]}
  expect: {passed: [1], failed: [2]}

- name: a strict comparison is decimal too
  columns: {a: number, b: number}
  rules: [{check: a - b < 8.6}]
  table: {a: [308.7, 308.6, 308.5], b: [300.1, 300, 300]}
  expect: {passed: [3], failed: [1, 2]}

- name: tiny values keep their order
  columns: {d: number}
  rules: [{check: d * 2 < 3e-15}]
  table: {d: [1.0e-15, 2.0e-15]}
  expect: {passed: [1], failed: [2]}

- name: a chain names its middle
  columns: {solidus: number, t: {unit: degC}, liquidus: number, mode: text}
  rules: [{when: mode == "semi-solid", check: solidus <= t <= liquidus}]
  table: {solidus: [555, 555, 555], t: [700, 590, 700], liquidus: [615, 615, 615], mode: [Semi-Solid, semi-solid, liquid]}
  expect:
    passed: [2]
    failed: [1]
    skipped: [3]
    message: t is 700 °C, but must be at least solidus (555 °C) and at most liquidus (615 °C) when mode is "semi-solid"

- name: a blank can be allowed for
  columns: {x: number}
  rules: [{check: is_blank(x) or x > 1}]
  table: {x: [null, 2, 0, oops]}
  expect: {passed: [1, 2], failed: [3], unchecked: [4]}

- name: dividing by zero cannot be told
  columns: {a: number, b: number}
  rules: [{check: a / b < 2}]
  table: {a: [1, 1, 9], b: [0, 1, 1]}
  expect: {passed: [2], failed: [3], unchecked: [1]}

- name: awkward names, keywords and Chinese
  columns: {yield: number, Ageing Time: number, 温度: number}
  rules: [{check: "yield + `Ageing Time` ≤ 温度"}]
  table: {yield: [1, 5], Ageing Time: [1, 5], 温度: [3, 3]}
  expect: {passed: [1], failed: [2]}

- name: lists, and a number against text
  columns: {grade: text}
  rules: [{check: 'grade not in [6061, "A356"]'}]
  table: {grade: ["6061", a356, "7075"]}
  expect: {passed: [3], failed: [1, 2]}

- name: dates subtract to days
  columns: {cast: date, tested: date}
  rules: [{check: 'tested - cast <= 30 and year(cast) == 2024 and cast >= "2024-01-01"'}]
  table: {cast: ["2024-01-01", "2024-01-01"], tested: ["2024-01-31", "2024-02-01"]}
  expect: {passed: [1], failed: [2]}

- name: derived columns and a reason
  columns: {t: {unit: degC}, liquidus: {unit: degC}}
  derived: {superheat: {value: t - liquidus, unit: K}}
  rules: [{check: superheat <= 100, reason: "{{that}} overheats metal poured at {t}"}]
  table: {t: [715.1, 800.3], liquidus: [615.1, 615.1]}
  expect: {passed: [1], failed: [2], message: "superheat is 185.2 K, but {that} overheats metal poured at 800.3 °C"}

- name: functions, worked by hand
  columns: {x: number, code: text}
  rules:
    - check: >
        abs(-x) == 6.25 and sqrt(x) == 2.5 and round(x, 1) == 6.3 and min(x, 7, 8) == x
        and max(x, 7) == 7 and ln(exp(x)) == x and log10(100) == 2 and x ** 2 == 39.0625
        and x % 2 == 0.25 and len(code) == 3 and matches(code, "H\d+")
        and first_known(x, 0) == x and (1 if x > 6 else 2) == 1
  table: {x: [6.25, 4], code: [H12, H12]}
  expect: {passed: [1], failed: [2]}
