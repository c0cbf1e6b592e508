"""Store the scoreboard of lessons 03 to 07."""

from ecm_lite import load_dataset
from ecm_lite.course import scoreboard
from ecm_lite.course.toys import small_forest

if __name__ == "__main__":
    skills = scoreboard.measure(*load_dataset("airfoil"), small_forest())
    skills.to_csv(scoreboard.STORED, index=False, float_format="%.3f")
