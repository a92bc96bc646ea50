"""The routes of this app. `labsys.urls` puts its pages under admin/ and its resources under api/v1/.

A page names the lowest role that may open it. A resource takes its roles from the `access` of its model.
Clients get only the routes that `specimens.sharing` lists as well.
"""

from django.views.decorators.http import require_POST
from rest_framework.routers import SimpleRouter

from predictions.api.early_strength import EarlyEstimateViewSet
from predictions.api.forecasts import ForecastViewSet
from predictions.api.mix_advice import ProposalViewSet, WhatIfViewSet
from predictions.api.products import ProductViewSet
from predictions.api.properties import PredictionViewSet, PropertyStudyViewSet
from predictions.api.versions import CreepComparisonViewSet, ModelDecisionViewSet, ModelVersionViewSet
from predictions.views import (
    creep_model,
    forecasts,
    mix_advice,
    products,
    property_models,
    property_study,
    rigs,
    versions,
)
from specimens.access import Role
from specimens.web.pages import page

pages = [
    page("specimen/<int:pk>/as-of/", forecasts.specimen_as_of, Role.MANAGER),
    page("models/creep/", creep_model.creep_model, Role.MANAGER),
    page("specimen/<int:pk>/chart.json", forecasts.specimen_chart, Role.CLIENT),
    page("products/", products.product_list, Role.CLIENT),
    page("product/<int:pk>/", products.product_page, Role.CLIENT),
    page("product/<int:pk>/compare/", products.product_comparison, Role.CLIENT),
    page("rigs/", rigs.rigs, Role.MANAGER),
    page("mix/what-if/", mix_advice.what_if, Role.MANAGER),
    page("mix/propose/", mix_advice.propose, Role.MANAGER),
    page("mix/answer/<int:pk>/", mix_advice.mix_answer, Role.MANAGER),
    page("mix/answer/<int:pk>/<int:number>/", require_POST(mix_advice.make_proposed_mix), Role.MANAGER),
    page("models/properties/", property_models.property_models, Role.MANAGER),
    page("models/property/<int:pk>/", property_models.property_model, Role.MANAGER),
    page("models/property/<int:pk>/study/", property_study.property_study, Role.MANAGER),
    page("models/property/<int:pk>/study/<slug:name>/", property_study.study_chart, Role.MANAGER),
    page("models/version/<int:pk>/", require_POST(versions.steer_version), Role.MANAGER),
    page("models/work/<str:name>/", require_POST(versions.steer_work), Role.MANAGER),
]

router = SimpleRouter()
router.register("specimens", ForecastViewSet, "forecasts")
router.register("materials", ProductViewSet, "products")
router.register("what-ifs", WhatIfViewSet, "what-ifs")
router.register("proposals", ProposalViewSet, "proposals")
router.register("predictions", PredictionViewSet, "predictions")
router.register("early-estimates", EarlyEstimateViewSet, "early-estimates")
router.register("property-studies", PropertyStudyViewSet, "property-studies")
router.register("models", ModelVersionViewSet, "models")
router.register("model-decisions", ModelDecisionViewSet, "model-decisions")
router.register("creep-comparisons", CreepComparisonViewSet, "creep-comparisons")
