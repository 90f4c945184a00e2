"""Students: small readers that learn from another extractor's answers, and run on a CPU."""

from extractor.students.catalogue import NOTICE, builtin, define_student, open_student
from extractor.students.student import Student

__all__ = ["NOTICE", "Student", "builtin", "define_student", "open_student"]
