# roadrisk extract D --model MODEL --recipe examples/recipes/secondary_crash.yaml --as secondary
role: You are an analyst in a traffic incident management programme.
task: >-
  Decide whether this is a secondary crash: one that happened at the scene of an earlier, separate
  incident, or in the queue behind it, in either direction of travel.

fields:
  - name: secondary
    type: flag
    ask: Did an earlier incident lead to this crash?

  - name: earlier_incident
    type: choice
    ask: What was the earlier incident?
    options: [crash, disabled_vehicle, debris, police_stop, other, none]

  - name: responders_present
    type: flag
    ask: Were police, fire or tow crews already at the scene?

  - name: secondary_percent
    type: score
    ask: What is the chance, in percent, that this is a secondary crash?
    range: [0, 100]

  - name: evidence
    type: quotes
    ask: Which phrases show the earlier incident?
    most: 3

constraints:
  - Several impacts in one unbroken sequence are one crash.
  - A queue from ordinary congestion, a signal or road works is no earlier incident.
