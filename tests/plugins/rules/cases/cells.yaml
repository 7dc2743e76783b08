- name: an unreadable cell is not also missing
  columns: {qty: {type: integer, required: true}}
  table: {qty: [4, four, null, "  "]}
  expect: {passed: [1], failed: [3, 4], unchecked: [2]}

- name: a fraction is not a whole number
  columns: {shots: integer}
  table: {shots: [1.9, "4.0", "1e3", "<5"]}
  expect: {passed: [2, 3], failed: [1, 4], message: 'shots is "1.9", but must be a whole number'}

- name: what only a computer calls a number is unreadable
  columns: {kg: number}
  table: {kg: [inf, nan, "0x1F", "#DIV/0!", "1e999", Bal., "1 200.5"]}
  expect: {passed: [7], failed: [1, 2, 3, 4, 5, 6]}

- name: a ruleset says which spellings are blank
  columns: {kg: {type: number, required: true, blank: [NA, -999]}}
  table: {kg: [NA, -999, 5]}
  expect: {passed: [3], failed: [1, 2]}

- name: yes and no
  columns: {sound: boolean}
  table: {sound: ["Yes", "FALSE", 是, "0", maybe]}
  expect: {passed: [1, 2, 3, 4], failed: [5]}

- name: allowed values match by alias and in any case
  columns: {process: {values: [{liquid: [液态]}, semi-solid]}}
  table: {process: [LIQUID, 液态, " Semi solid", sand]}
  expect: {passed: [1, 2, 3], failed: [4], message: 'process is "sand", but must be liquid or semi-solid'}

- name: case counts where it alone tells allowed values apart
  columns: {shift: {values: [a, A]}}
  rules: [{check: shift == "a"}]
  table: {shift: [a, A]}
  expect: {passed: [1], failed: [2]}

- name: a pattern matches the whole value
  columns: {heat: {pattern: "H[0-9]+|X"}}
  table: {heat: [H12, H12b, aH12, X, aX]}
  expect: {passed: [1, 4], failed: [2, 3, 5]}

- name: a pattern that would stall a backtracking matcher answers at once
  columns: {code: {pattern: "(a+)+b"}}
  table: {code: [aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaac]}
  expect: {failed: [1]}

- name: forbidden values
  columns: {temp: number}
  rules: [{column: temp, never: [0, 1449]}]
  table: {temp: [700, 1449, 0]}
  expect: {passed: [1], failed: [2, 3]}

- name: a column can be required of some rows only
  columns: {scrapped: boolean, cause: text}
  rules: [{when: scrapped, required: cause}]
  table: {scrapped: [true, true, false, null], cause: [crack, null, null, null]}
  expect: {passed: [1], failed: [2], skipped: [3], unchecked: [4]}

- name: a hyphen between digits is part of the value
  columns: {die: {values: ["12", A1]}}
  table: {die: ["12", 1-2, a-1]}
  expect: {passed: [1, 3], failed: [2]}

- name: a word character is a letter of any script
  columns: {furnace: {pattern: '\w[\w-]+'}}
  table: {furnace: [炉-1, Öl, a b]}
  expect: {passed: [1, 2], failed: [3]}
