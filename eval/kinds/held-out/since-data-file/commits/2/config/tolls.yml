car: 500
van: 80
lorry: 1500
