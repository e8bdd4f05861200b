car: 500
van: 800
