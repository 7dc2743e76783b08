- name: limits by grade or alias, with an unknown grade unchecked
  columns: {grade: text, Si: number, Fe: number}
  tables:
    spec:
      by: grade
      rows:
        - {grade: A356, aliases: "A356.0; LM 25", Si min: 6.5, Si max: 7.5, Fe max: 0.2}
        - {grade: 6061, Si min: 0.4, Si max: 0.8}
  rules: [{limits: spec}]
  table: {grade: [A356, lm25, 6061, 7075], Si: [8, 7, 0.6, 50], Fe: [0.1, null, 9, 9]}
  expect: {passed: [2, 3], failed: [1], unchecked: [4], message: "Si is 8, but must be 6.5 to 7.5 for grade A356"}

- name: one limit to a row, a catch-all entry, and rounding
  columns: {grade: text, Fe: number}
  tables:
    spec:
      by: grade
      rows: [{grade: null, column: Fe, max: 1}, {grade: A356, column: Fe, max: "0.20"}]
  rules: [{limits: spec, rounded: true}]
  table: {grade: [A356, A356, other, other], Fe: [0.204, 0.206, 0.9, 1.6]}
  expect: {passed: [1, 3], failed: [2, 4]}

- name: bands of a number, and a looked-up value
  columns: {wall: number, hold: number}
  tables:
    settings:
      by: wall
      rows: [{wall from: 0, wall to: 10, seconds: 20}, {wall from: 10, wall to: 50, seconds: 40}]
  rules: [{check: hold >= settings.seconds}]
  table: {wall: [10, 10.5, 60, null], hold: [25, 25, 25, 25]}
  expect: {passed: [1], failed: [2], unchecked: [3, 4]}
