puts rate(:far) * 2
