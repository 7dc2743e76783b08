- name: bounds are inclusive and a blank is neither pass nor fail
  columns: {quantity: {type: integer, min: 1, max: 500}}
  table: {quantity: [0, 1, 500, 501, null]}
  expect: {passed: [2, 3], failed: [1, 4], unchecked: [5], message: "quantity is 0, but must be 1 to 500"}

- name: above and below are exclusive
  columns: {wall: {unit: mm, above: 0, below: 10}}
  table: {wall: [0, 0.1, 10]}
  expect: {passed: [2], failed: [1, 3], message: "wall is 0 mm, but must be above 0 mm and below 10 mm"}

- name: an interval passes inside, fails outside and otherwise cannot be told
  columns: {Fe: {unit: wt%, min: 0, max: 0.2}}
  table: {Fe: ["<0.01", "0.1~0.2", "0.3-0.4", "0.1-0.3", "≥0.25", "150 ppm", trace, "—", Bal.]}
  expect:
    passed: [1, 2, 6, 7]
    failed: [3, 5]
    unchecked: [4, 8, 9]
    message: Fe is "0.3-0.4", but must be 0 to 0.2 wt%

- name: not detected fails a minimum, but only with a warning
  columns: {Ti: {min: 0.04}}
  table: {Ti: [n.d., "<0.01", 0.05]}
  expect: {passed: [3], warned: [1], failed: [2]}

- name: a header's unit is converted, and the limit still passes
  columns: {pour_temp: {unit: degC, max: 700}}
  table: {Pour temp (K): [973.15, 973.2]}
  expect: {passed: [1], failed: [2], message: "Pour temp is 700.05 °C, but must be at most 700 °C"}

- name: the usual window warns only inside the possible one
  columns: {pressure: {max: 1000, warn_above: 250}}
  table: {pressure: [100, 300, 2000]}
  expect: {passed: [1], warned: [2], skipped: [3], message: "pressure is 300, but is usually at most 250"}

- name: the last day passes until its end
  columns: {day: {type: date, max: "2024-01-31"}}
  table: {day: ["2024-01-31 23:59", "1 Feb 2024", "31.01.2024", "2024年2月1日"]}
  expect: {passed: [1, 3], failed: [2, 4]}

- name: a rule can cover a group, whichever parts the table has
  groups: {mix: {columns: [sand, clay, water]}}
  rules: [{column: mix, max: 90}]
  table: {sand: [85, 95, null], clay: [15, 5, null]}
  expect: {passed: [1], failed: [2], unchecked: [3]}
