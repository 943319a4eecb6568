"""Setting work, agreeing to it and withdrawing, and the teacher's table."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from generation.core import limits
from generation.core.score import score
from generation.core.views import download, member_of, once, owned
from generation.music.errors import MusicError
from generation.practice.forms import AgreementForm, AssignmentForm
from generation.practice.models import Assignment, Enrolment
from generation.practice.presenters import gradebook
from generation.practice.presenters.replies import key_name
from generation.practice.services.assignments import assignment_at, enrol
from generation.practice.services.passages import Opened
from generation.practice.views.passages import Context, of_a_source


@require_GET
def assignments(request: HttpRequest) -> HttpResponse:
    member = request.user.pk or 0
    set_by_me = Assignment.objects.filter(owner=member).annotate(students=Count("enrolments"))
    context = {
        "tab": "assignment_new",
        "set_by_me": set_by_me.defer("progression_data").order_by("-pk"),
        "enrolments": Enrolment.objects.filter(owner=member).select_related("assignment__owner").order_by("-pk"),
    }
    return render(request, "practice/assignments.html", context)


@login_required
@require_http_methods(["GET", "POST"])
@once
@of_a_source("assignment_new")
def new(request: HttpRequest, opened: Opened, context: Context) -> HttpResponse:
    form = AssignmentForm(opened.source, request.GET, request.POST if request.method == "POST" else None)
    if form.is_valid():
        assignment = form.assignment(member_of(request))
        limits.check_storage(assignment.owner_id, assignment.measure())
        assignment.save()
        return redirect(assignment)
    return render(request, "practice/assignment_new.html", context | {"form": form})


def _described(assignment: Assignment) -> Context:
    key = assignment.exercise.key
    keys = [key_name(key, tonic).label for tonic in assignment.tonics]
    return {"tab": "assignment_new", "assignment": assignment, "keys": keys}


@login_required
@require_GET
def results(request: HttpRequest, pk: int) -> HttpResponse:
    assignment = owned(request, Assignment, pk)
    limits.check_rate("render", request)
    rows = gradebook.student_rows(assignment)
    context = {"columns": gradebook.columns(assignment), "rows": rows, "totals": gradebook.class_totals(rows)}
    link = request.build_absolute_uri(assignment.link)
    return render(request, "practice/assignment_results.html", _described(assignment) | context | {"link": link})


@login_required
@require_GET
def results_csv(request: HttpRequest, pk: int) -> HttpResponse:
    assignment = owned(request, Assignment, pk)
    limits.check_rate("render", request)
    return download(gradebook.as_csv(assignment), f"{assignment.title}.csv", "text/csv; charset=utf-8")


@login_required
@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    owned(request, Assignment, pk).delete()
    messages.success(request, "The assignment and its results are deleted, and its link no longer opens.")
    return redirect("assignments")


@require_http_methods(["GET", "POST"])
def link(request: HttpRequest, token: str) -> HttpResponse:
    assignment = assignment_at(token)
    limits.check_rate("render", request)
    enrolment = assignment.enrolments.filter(owner=request.user.pk or 0).first()
    form = AgreementForm(request.POST if request.method == "POST" else None, initial={"name": str(request.user)})
    if request.user.is_authenticated and form.is_valid():
        try:
            enrol(member_of(request), assignment, form.cleaned_data["name"])
            return redirect(assignment.practice_url)
        except MusicError as error:
            form.add_error(None, str(error))
    context = {"form": form, "enrolment": enrolment, "score": score(assignment.progression)}
    return render(request, "practice/assignment.html", _described(assignment) | context)


@login_required
@require_POST
def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    owned(request, Enrolment, pk).delete()
    messages.success(request, "You have withdrawn. Your name and results are gone from the teacher’s table.")
    return redirect("assignments")
