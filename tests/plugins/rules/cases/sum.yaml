- name: the tolerance is inclusive, and a blank part leaves the sum unchecked
  columns: {Al: number, Si: number}
  rules: [{sum: [Al, Si], equals: 100, tolerance: 0.5}]
  table: {Al: [93.4, 92.4, 93.41, null], Si: [7.1, 7.1, 7.1, 7]}
  expect:
    passed: [1, 2]
    failed: [3]
    unchecked: [4]
    message: Al + Si adds up to 100.51, but must add up to 100 ± 0.5

- name: a sum fails only if its whole interval does
  columns: {Al: number, Si: number}
  rules: [{sum: [Al, Si], equals: 100}]
  table: {Al: [93, 93, "≥90"], Si: ["6.5-7.5", "5-6", 7]}
  expect: {passed: [1, 3], failed: [2]}

- name: one balance makes up the rest, and two are an error
  columns: {Al: number, Si: number}
  rules: [{sum: [Al, Si], equals: 100}]
  table: {Al: [Bal., 余量, Rem.], Si: [Bal., 7, 107]}
  expect:
    passed: [2]
    failed: [1, 3]
    message: Al + Si has more than one balance, but only one part can be the rest
