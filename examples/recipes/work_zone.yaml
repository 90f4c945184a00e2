# roadrisk extract D --model MODEL --recipe examples/recipes/work_zone.yaml --as work_zone
role: You are a traffic engineer who reviews crashes for a work-zone safety programme.
task: Decide whether road works played a part in the crash, and how.

fields:
  - name: in_work_zone
    type: flag
    ask: Did the crash happen in road works, or in a queue or lane shift that they caused?

  - name: zone_area
    type: choice
    ask: In which part of the work zone did it happen?
    options:
      advance_warning: between the first sign and the taper
      transition: where lanes close or shift
      activity: beside the work itself
      termination: where traffic returns to its lanes
      not_stated: in a work zone, but the part is not given
      none: not in a work zone

  - name: struck
    type: choices
    ask: Which parts of the works were struck?
    options: [worker, work_vehicle, attenuator, barrier, cone_or_drum, sign]

  - name: contribution
    type: score
    ask: How much did the works contribute?
    levels:
      0: not at all
      1: present but incidental
      2: one cause among several
      3: the main cause

  - name: evidence
    type: quotes
    ask: Which phrases show the works?
    most: 3

constraints:
  - A parked utility or delivery vehicle is no work zone unless a lane or shoulder was closed for it.
