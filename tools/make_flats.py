"""Write data/flats.csv, simulated rents saved as untidily as a real export, and flats_new.csv."""

from pathlib import Path

import numpy as np
import pandas as pd

random = np.random.default_rng(0)
N_FLATS, N_BUILDINGS = 700, 100
PRICE = {"Harbour": 13, "Old Town": 16, "Station": 10, "University": 11}

building = random.integers(0, N_BUILDINGS, N_FLATS)
district = random.choice(list(PRICE), N_BUILDINGS)[building]
area = random.lognormal(4.1, 0.35, N_FLATS).round(1)
floor = random.integers(0, 8, N_FLATS)
# Flats in one building share a premium that no column records. Old Town rents vary the most.
premium = random.normal(0, 0.07, N_BUILDINGS)[building]
luck = random.normal(0, np.where(district == "Old Town", 0.15, 0.03))
rent = area * np.array([PRICE[name] for name in district]) * np.exp(0.015 * floor + premium + luck)

flats = pd.DataFrame(
    {
        "Listing": range(1001, 1001 + N_FLATS),
        "Building": [f"B{number:02}" for number in building],
        "District": district,
        "Built": random.integers(1900, 2020, N_BUILDINGS)[building],
        "Area (m²)": area,
        "Floor": pd.Series(floor, dtype="Int64").mask(random.random(N_FLATS) < 0.05),
        "Rent": pd.Series(rent.round(), dtype="Int64").mask(np.arange(N_FLATS) % 250 == 99),
    }
)
relisted = flats.sample(40, random_state=0).assign(Listing=range(2001, 2041))
text = pd.concat([flats, relisted]).to_csv(index=False, sep=";", decimal=",", na_rep="?")
path = Path(__file__).resolve().parents[1] / "data" / "flats.csv"
path.write_text(f"Simulated flats, rents in euros a month\n\n{text}", encoding="utf-8")

# Next week's flats come from another program: other spellings, another order, and two surprises.
new = pd.DataFrame(
    {
        "ref": [f"{number:04}" for number in range(71, 81)],
        "floor": random.integers(0, 8, 10),
        "area (m²)": [*random.lognormal(4.1, 0.35, 9).round(1), 640.0],
        "built": random.integers(1900, 2020, 10),
        "district": [*random.choice(list(PRICE), 8), "Airport", "Station"],
    }
)
new.to_csv(path.with_name("flats_new.csv"), index=False)
