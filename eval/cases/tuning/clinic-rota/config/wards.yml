3:
  name: Cardiology
  pager: "4471"
5:
  name: Orthopaedics
  pager: "4410"
