"""What a job with data fits its students to (the syllabus), and how it marks them (the exam)."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from qnnc.passes.course.exam import Exam
from qnnc.passes.course.syllabus import Syllabus
from qnnc.passes.job import Job


class Course(NamedTuple):
    syllabus: Syllabus
    exam: Exam


_COURSES: WeakKeyDictionary[Job, Course] = WeakKeyDictionary()


def course(job: Job) -> Course:
    """Made once for each job, and shared by its passes."""
    if job not in _COURSES:
        syllabus = Syllabus(job)
        _COURSES[job] = Course(syllabus, Exam(job, syllabus))
    return _COURSES[job]
