"""`python -m ecm_lite` is the `ecm-lite` command, for where that is not on the PATH."""

from ecm_lite.course.handout.launcher import main

if __name__ == "__main__":
    main()
