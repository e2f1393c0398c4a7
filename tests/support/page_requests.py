"""The requests that the admin's pages make."""

SLUG = "scale"


def requests_of_pages(images: int, annotator: int, sample: int) -> dict[str, str]:
    middle = max(images // 96, 1)
    paths = {
        "queues": "queues/",
        "overview": "overview/",
        "people": "people/",
        "people_30_days": "people/?days=30",
        "person_trend": f"people/{annotator}/trend/",
        "analysis": "analysis/",
        "gallery": "samples/",
        "gallery_last_page": f"samples/?page={images}",
        "gallery_middle_page": f"samples/?page={middle}",
        "gallery_by_name": "samples/?order=name",
        "gallery_by_name_middle_page": f"samples/?order=name&page={middle}",
        "gallery_by_overhang": "samples/?state=gold&order=overhang",
        "gallery_by_uncertainty_middle_page": f"samples/?order=-uncertainty&page={middle}",
        "gallery_state": "samples/?state=voting",
        "gallery_name": "samples/?name=cell-a1",
        "gallery_attributes": "samples/?attribute=blur&attribute=T",
        "gallery_ranges": "samples/?min_count=20&max_count=40&max_overhang=30&min_uncertainty=0.5",
        "gallery_annotator": f"samples/?annotator={annotator}",
        "gallery_mistakes": f"samples/?annotator={annotator}&mistakes=true",
        "gallery_combined": f"samples/?state=gold&attribute=T&annotator={annotator}&min_count=20&name=3",
        "suspects": "samples/?suspect=any&order=model_uncertainty",
    }
    return {name: f"projects/{SLUG}/{path}" for name, path in paths.items()} | {
        "history": f"samples/{sample}/history/"
    }
