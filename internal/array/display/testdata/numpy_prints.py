"""Prints seeded arrays as JSON, each with its bytes and the text that NumPy gives it."""

import base64
import json

import numpy as np

random = np.random.default_rng(1)
cases = []
for name, code in {"half": "f2", "float": "f4", "double": "f8", "int": "i4", "long": "i8"}.items():
    for shape in (1,), (40,), (1001,), (3, 4), (2, 30), (40, 50), (500, 3), (3, 500), (2, 3, 4), (11, 2, 60):
        noise = random.standard_normal(shape)
        samples = [noise * 1000, np.arange(noise.size).reshape(shape) / 4]
        if code[0] == "f":
            samples += [noise, noise.round(1), 1 + abs(noise), noise * 1e-6, noise * 1e7, noise**41]
            samples.append(random.choice([np.nan, np.inf, -np.inf, -0.0, 1.5], shape))
        for sample in samples:
            with np.errstate(all="ignore"):
                array = sample.astype(code)
                text = str(array)
            cases.append({"Type": name, "Shape": shape, "Data": base64.b64encode(array.tobytes()).decode(), "Text": text})
print(json.dumps(cases))
