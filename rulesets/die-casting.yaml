tundish: 1
name: die-casting
description: >
  Shot logs of an aluminium die-casting machine: sensor zeros, failure codes and impossible readings.

# A failed sensor says nothing about the part: most such shots are good ones.
columns:
  molten_temp: {unit: degC, optional: true, aliases: [melt temperature, melt temp, 浇注温度]}
  upper_mold_temp1: &temperature {unit: degC, optional: true}
  upper_mold_temp2: *temperature
  upper_mold_temp3: *temperature
  lower_mold_temp1: *temperature
  lower_mold_temp2: *temperature
  lower_mold_temp3: *temperature
  sleeve_temperature: *temperature
  coolant_temperature: *temperature
  production_cycletime: {unit: s, optional: true, aliases: cycle time}
  facility_operation_cycletime: &seconds {unit: s, optional: true}
  ems_operation_time: *seconds
  low_section_speed: &reading {type: number, optional: true}
  high_section_speed: *reading
  cast_pressure: {type: number, optional: true, aliases: casting pressure}
  physical_strength: *reading
  biscuit_thickness: {unit: mm, optional: true}

rules:
  - name: sensor-zero
    column: [molten_temp, physical_strength, production_cycletime, facility_operation_cycletime]
    never: 0
    reason: a zero here means that the sensor gave no reading
  - name: temperature-failure-code
    column: &temperatures [molten_temp, upper_mold_temp1, upper_mold_temp2, upper_mold_temp3,
      lower_mold_temp1, lower_mold_temp2, lower_mold_temp3, sleeve_temperature, coolant_temperature]
    never: 1449
    reason: that is what a failed temperature channel shows
  - name: register-overflow
    column: &readings [production_cycletime, facility_operation_cycletime, ems_operation_time,
      low_section_speed, high_section_speed, cast_pressure, physical_strength, biscuit_thickness]
    never: [32767, 65535]
    reason: that is the most a 16-bit register holds, not a reading
  - name: melt-is-molten
    when: molten_temp not in [0, 1449]
    column: molten_temp
    min: 500
    max: 900
    reason: molten aluminium is between 500 and 900 °C
  - name: possible-temperature
    column: *temperatures
    min: -20
    max: 1000
    unless_failed: [temperature-failure-code, melt-is-molten]
  - name: not-negative
    column: *readings
    min: 0
  - name: shot-has-moved
    column: [low_section_speed, high_section_speed, cast_pressure, biscuit_thickness]
    never: 0
    severity: warning
    reason: a zero here is a lost reading or a shot that did not happen

examples:
  - row: {molten_temp: 715, sleeve_temperature: 450, production_cycletime: 121, cast_pressure: 330,
          physical_strength: 700}
  - {row: {molten_temp: 0}, fails: sensor-zero}
  - {row: {sleeve_temperature: 1449}, fails: temperature-failure-code}
  - {row: {physical_strength: 65535}, fails: register-overflow}
  - {row: {molten_temp: 71}, fails: melt-is-molten}
  - {row: {upper_mold_temp1: 4232}, fails: possible-temperature}
  - {row: {cast_pressure: -1}, fails: not-negative}
  - {row: {low_section_speed: 0}, fails: shot-has-moved}
