from annotation.models import Role
from annotation.projects.services import projects


def test_a_members_list_of_projects_takes_no_query_for_each(cast, django_assert_max_num_queries):
    client, member = cast.client("annotator1"), cast.user("annotator1")
    for number in range(20):
        projects.set_role(
            projects.create_project(f"line-{number}", with_guidelines=True), member, Role.ANNOTATOR
        )
    with django_assert_max_num_queries(5):
        assert len(client.get("/api/projects/").json()) == 21
