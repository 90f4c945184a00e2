role: You are a senior traffic-safety risk analyst who assesses road crashes.
task: >-
  From a narrative, infer how dangerous the crash was from its physics: the speeds implied, the
  masses, the direction and number of impacts, and what was struck. Outcomes are not given.

fields:
  - name: perceived_risk
    type: score
    ask: How dangerous was the crash?
    levels:
      0: no hazard
      1: low-speed contact
      2: ordinary collision
      3: hard or repeated impacts
      4: high-energy (head-on, rollover, tree at speed)
      5: catastrophic (fire, ejection, underride, many rolls)

  - name: injury_probability
    type: score
    ask: How likely is it that someone was hurt?
    levels:
      0: nobody could be hurt
      1: unlikely
      2: minor injury possible
      3: injury likely
      4: serious injury likely
      5: death likely

  - name: vehicle_damage
    type: score
    ask: How badly were the vehicles damaged?
    levels:
      0: none
      1: cosmetic
      2: moderate
      3: disabling
      4: heavy crush or total loss
      5: destroyed

  - name: traffic_impact
    type: score
    ask: How much was traffic disrupted?
    levels:
      0: none
      1: off the road or on the shoulder
      2: one lane briefly
      3: several lanes or a junction
      4: one direction closed
      5: road closed for long

  - name: severe_percent
    type: score
    ask: >-
      What is the calibrated chance, in percent, that someone was seriously injured or killed?
      Use the whole range finely.
    range: [0, 100]

  - name: mechanism
    type: choice
    ask: Which mechanism did the most harm?
    options: [rear_end, head_on, angle, sideswipe, rollover, fixed_object, parked_vehicle,
              pedestrian_or_cyclist, animal, fire, cargo_or_debris, breakdown, other, unknown]

  - name: factors
    type: choices
    ask: Which contributing factors does the narrative state or clearly imply?
    most: 3
    options: [speeding, following_too_closely, failure_to_yield, ran_signal_or_sign,
              improper_turn_or_lane_change, lane_departure, wrong_way, lost_control, distraction,
              impairment, fatigue_or_medical, slippery_surface, poor_visibility, vehicle_defect,
              obstacle_or_animal, work_zone, stopped_traffic, heavy_vehicle]

  - name: keywords
    type: quotes
    ask: Which phrases of the narrative bear most on the risk?
    most: 5

constraints:
  - Reason about what happened, not from single words.
