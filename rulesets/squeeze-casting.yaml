tundish: 1
name: squeeze-casting
description: >
  Squeeze-casting records of aluminium and magnesium alloys, in English or Chinese: composition,
  settings against the alloy's melting range, grade limits, then the default detection by series.
extends: alloys

columns:
  grade:
    type: text
    optional: true
    aliases: [alloy, material, alloy grade, 牌号, 合金, 材料, 合金牌号, 材料牌号]
  stated_series:
    type: text
    optional: true
    aliases: [series, alloy series, 系列, 合金系, 合金系列, 材料系列]
  process:
    optional: true
    aliases: [mode, process type, casting mode, 工艺, 工艺类型, 工艺方式, 成形方式]
    values:
      liquid: [near liquidus, squeeze casting, 液态, 近液相线, 液态挤压, 液态挤压铸造, 液态模锻]
      semi-solid: [rheo, thixo, rheocasting, thixocasting, 半固态, 半固态挤压, 半固态挤压铸造]
  method:
    optional: true
    aliases: [squeeze method, 挤压方式]
    values: {direct: [直接, 直接挤压], indirect: [间接, 间接挤压]}
    severity: warning
  pour_temp:
    unit: degC
    optional: true
    aliases: [pouring temperature, pouring temp, pouring temp., pour temperature, melt temperature,
              melt temp, casting temperature, casting temp, 浇注温度, 浇铸温度]
    min: 400
    max: 1000
    warn_above: 850
  pressure:
    unit: MPa
    optional: true
    aliases: [squeeze pressure, applied pressure, specific pressure, 挤压压力, 比压, 压力]
    min: 0                        # a control casting has none
    max: 1000
    warn_below: 20
    warn_above: 250
  hold_time:
    unit: s
    optional: true
    aliases: [holding time, dwell time, pressure duration, pressure holding time, 保压时间]
    min: 0
    max: 3600
    warn_below: 5
    warn_above: 180
  die_temp:
    unit: degC
    optional: true
    aliases: [die temperature, die temp., die preheat temperature, mold temperature, mold temp,
              mold preheat temperature, mould temperature, mould temp, mould preheat temperature,
              模具预热温度, 模具温度]
    min: 0
    max: 600
    warn_below: 100
    warn_above: 400
  wall_min:
    unit: mm
    optional: true
    aliases: [min wall, min wall thickness, minimum wall thickness, 最小壁厚]
    <<: &wall {above: 0, max: 1000, warn_below: 2, warn_above: 100}
  wall_max:
    unit: mm
    optional: true
    aliases: [max wall, max wall thickness, maximum wall thickness, 最大壁厚]
    <<: *wall
  tensile_strength: {max: 1000}
  yield_strength: {max: 1000}
  elongation: {max: 100, warn_below: 0.2, warn_above: 30}
  porosity:
    unit: "%"
    optional: true
    aliases: [shrinkage porosity, 缩松缩孔率, 孔隙率]
    min: 0
    max: 100
    warn_above: 5

tables:
  # Both come from suppliers' pages and abstracts, not the standards. They cannot certify metal.
  grades: {file: grades.csv, by: alloy}
  melting: {file: melting.csv, by: alloy}
  lowest:
    by: series
    rows:
      - {series: Al-Si, solidus: 507}
      - {series: Al-Cu, solidus: 502}
      - {series: Al-Mg, solidus: 549}
      - {series: Al-Mg-Si, solidus: 580}
      - {series: Al-Zn, solidus: 477}
      - {series: Mg-Al, solidus: 470}
  usual_strength:
    by: base
    rows:
      - {base: Al, tensile_strength min: 100, tensile_strength max: 650,
         yield_strength min: 40, yield_strength max: 600}
      - {base: Mg, tensile_strength min: 100, tensile_strength max: 400,
         yield_strength min: 40, yield_strength max: 350}

derived:
  alloy: {value: alloy_name(grade), hidden: true}
  named_base: {value: "first_known(grades.base, base_in_name(alloy))", hidden: true}
  named_series: {value: series_in_name(stated_series), hidden: true}
  # Where the table leaves the base metal out, it is the named one, or the one that these suggest.
  base: >
    base_metal(composition, named_base, base_in_name(named_series),
               "Al" if first_known(Si, Cu, Mg) >= 0 else "", "Mg" if Al >= 0 else "")
  series: >
    first_known(alloy_series(composition, base), grades.series, named_series, series_in_name(alloy))
  material: {value: 'first_known(melting.alloy, series, "this alloy")', hidden: true}
  liquidus:
    value: first_known(melting.liquidus, liquidus(composition, base))
    unit: degC
  solidus:
    value: >
      first_known(melting.solidus, 445 if series == "Al-Mg" and Mg > 7.5 else lowest.solidus)
    unit: degC

# Melting ranges are known to about 15 K, so each rule on them allows that much.
rules:
  - name: grade-has-this-base
    check: named_base == base
    about: grade
    reason: the composition is based on {base}, not {named_base}
  - name: series-fits-composition
    check: series_agrees(composition, series, named_series)
    about: stated_series
    reason: the alloy is {series}
  - name: series-fits-grade
    check: series_agrees(composition, series, grades.series)
    about: grade
    unless_failed: grade-has-this-base
    severity: warning
    reason: the composition is {series}, not {grades.series}
  - name: base-is-not-rare
    not_rare: base
    severity: warning
  - name: liquid-above-liquidus
    when: process == "liquid"
    check: pour_temp >= liquidus - 15
    reason: liquid casting must be poured above the liquidus ({liquidus} for {material})
  - name: poured-above-solidus
    check: pour_temp >= solidus - 15
    unless_failed: liquid-above-liquidus
    reason: the metal is solid below the solidus ({solidus} for {material})
  - name: usual-superheat
    when: process == "liquid"
    check: pour_temp <= liquidus + 200
    severity: warning
    reason: it is rarely over 200 K above the liquidus ({liquidus} for {material})
  - name: semi-solid-below-liquidus
    when: process == "semi-solid"
    check: pour_temp <= liquidus + 15
    severity: warning             # authors also report the melt before it cools to a slurry
    reason: semi-solid metal is below the liquidus ({liquidus} for {material})
  - name: probably-semi-solid
    when: is_blank(process)
    check: pour_temp >= liquidus - 15
    unless_failed: poured-above-solidus
    severity: warning
    reason: that is below the liquidus ({liquidus} for {material}), so probably semi-solid
  - name: die-cooler-than-melt
    when: process == "liquid"
    check: die_temp < pour_temp
  - name: walls-in-order
    check: wall_min <= wall_max
  - name: within-grade-limits
    limits: grades
    rounded: true
    usual: true
    unless_failed: grade-has-this-base
    severity: warning             # studies alter alloys on purpose
  - name: usual-strength
    limits: usual_strength
    usual: true
    severity: warning
  - {name: strength-fits-base-metal, enabled: false}

detect:
  by: series

examples:
  - row: {grade: A356, series: Al-Si, Al: Bal., Si: 7, Mg: 0.35, process: liquid, method: direct,
          pour_temp: 700, pressure: 100, hold_time: 30, die_temp: 250, wall_min: 5, wall_max: 30,
          tensile_strength: 280, yield_strength: 210, elongation: 8, porosity: 0.5}
  - row: {牌号: ZL101, 工艺类型: 半固态, 浇注温度/℃: 590}
  - row: {grade: "6082", Si: 1.0, Mg: 0.9, pour_temp: 720}
  - {row: {grade: "2024", Mg: 90, Al: 9, Zn: 1}, fails: grade-has-this-base}
  - {row: {series: Al-Cu, Al: 92.9, Si: 7, Cu: 0.1}, fails: series-fits-composition}
  - {row: {grade: A356, Al: 94.9, Si: 0.1, Cu: 5}, fails: series-fits-grade}
  - rows: [&al {grade: A356}, *al, *al, *al, *al, *al, *al, *al, *al, {grade: AZ91D}]
    fails: base-is-not-rare
  - {row: {grade: A356, process: liquid, pour_temp: 580}, fails: liquid-above-liquidus}
  - {row: {grade: A356, process: semi-solid, pour_temp: 520}, fails: poured-above-solidus}
  - {row: {Si: 11, process: liquid, pour_temp: 830}, fails: usual-superheat}
  - {row: {grade: A356, process: semi-solid, pour_temp: 700}, fails: semi-solid-below-liquidus}
  - {row: {grade: A356, pour_temp: 590}, fails: probably-semi-solid}
  - {row: {process: liquid, pour_temp: 590, die_temp: 595}, fails: die-cooler-than-melt}
  - {row: {wall_min: 30, wall_max: 5}, fails: walls-in-order}
  - {row: {grade: A356, Si: 8.2}, fails: within-grade-limits}
  - {row: {grade: AZ91D, tensile_strength: 520}, fails: usual-strength}
  - {row: {process: sand, method: sideways}, fails: [process.values, method.values]}
  - row: {pour_temp: 1290, pressure: -5, hold_time: 9999, die_temp: 660, wall_min: 0,
          wall_max: 2000, tensile_strength: 2800, yield_strength: 2100, elongation: 120,
          porosity: 101}
    fails: [pour_temp.range, pressure.range, hold_time.range, die_temp.range, wall_min.range,
            wall_max.range, tensile_strength.range, yield_strength.range, elongation.range,
            porosity.range]
  - row: {pour_temp: 973, pressure: 900, hold_time: 1, die_temp: 523, wall_min: 1, wall_max: 200,
          elongation: 0.08, porosity: 99}
    fails: [pour_temp.usual, pressure.usual, hold_time.usual, die_temp.usual, wall_min.usual,
            wall_max.usual, elongation.usual, porosity.usual]
