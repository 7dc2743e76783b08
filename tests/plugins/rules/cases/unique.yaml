- name: the first passes and each later one names it
  columns: {serial: {unique: true}}
  table: {serial: [S1, null, null, S1, S1]}
  expect: {passed: [1], failed: [4, 5], unchecked: [2, 3], message: 'serial is "S1", but row 1 already has it'}

- name: only a key that is blank throughout goes unchecked
  columns: {heat: text, shot: integer}
  rules: [{unique: [heat, shot]}]
  table: {heat: [H1, H1, H1, H1, null, null], shot: [null, 0, null, 1, null, null]}
  expect: {passed: [1, 2, 4], failed: [3], unchecked: [5, 6]}

- name: long serial numbers are told apart
  columns: {serial: {type: integer, unique: true}}
  table: {serial: ["1234567890123456788", "1234567890123456789", "+1234567890123456789", none]}
  expect: {passed: [1, 2], failed: [3], unchecked: [4]}

- name: with when, the other rows do not count
  columns: {heat: text, final: boolean}
  rules: [{unique: heat, when: final}]
  table: {heat: [H1, H1, H1], final: [false, true, true]}
  expect: {skipped: [1], passed: [2], failed: [3]}

- name: a rare category
  columns: {base: text}
  rules: [{not_rare: base, share: 20%, severity: warning}]
  table: {base: [Al, Al, Mg, Al, Al]}
  expect: {passed: [1, 2, 4, 5], warned: [3], message: 'base is "Mg", but 4 of 5 rows have "Al"'}
