# Reads what a narrative states, outcomes included, to check it against a file's coded columns:
#   roadrisk extract D --model MODEL --recipe examples/recipes/coding_audit.yaml --as audit
#   roadrisk compare D audit --against rolled_over=COLUMN
role: You check the coding of police crash reports.
task: Record only what the narrative states. Infer nothing.
keeps_outcomes: true

fields:
  - name: worst_injury
    type: choice
    ask: What is the worst injury stated?
    options:
      fatal: someone died
      serious: such as a broken bone, a severe wound or unconsciousness
      minor: a visible injury that is not serious
      possible: a complaint of pain alone
      none: it says that nobody was hurt
      not_stated: it does not say

  - name: taken_to_hospital
    type: flag
    ask: Does it say that anyone was taken to hospital?

  - name: rolled_over
    type: flag
    ask: Did any vehicle turn onto its side or roof?

  - name: evidence
    type: quotes
    ask: Which phrases support these answers?
