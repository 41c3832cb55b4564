"""The benchmarks, one declaration each."""

from benchlint.benchmarks.catalog import Catalog
from benchlint.benchmarks.chartqa import CHARTQA
from benchlint.benchmarks.choice import CHOICE
from benchlint.benchmarks.docvqa import DOCVQA
from benchlint.benchmarks.gqa import GQA
from benchlint.benchmarks.imageclef import IMAGECLEF
from benchlint.benchmarks.imageclef_medical import IMAGECLEF_MEDICAL
from benchlint.benchmarks.mmbench import MMBENCH
from benchlint.benchmarks.mme import MME
from benchlint.benchmarks.mmmu import MMMU
from benchlint.benchmarks.ocrbench import OCRBENCH
from benchlint.benchmarks.pope import POPE
from benchlint.benchmarks.textvqa import TEXTVQA
from benchlint.benchmarks.vizwiz import VIZWIZ
from benchlint.benchmarks.vqa import VQA

BUILT_IN = Catalog(
    [
        VQA,
        TEXTVQA,
        VIZWIZ,
        DOCVQA,
        GQA,
        CHARTQA,
        CHOICE,
        MMBENCH,
        MMMU,
        POPE,
        MME,
        OCRBENCH,
        IMAGECLEF,
        IMAGECLEF_MEDICAL,
    ]
)
