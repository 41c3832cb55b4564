"""The benchmarks, one declaration each."""

from benchlint.benchmarks.catalog import Catalog
from benchlint.benchmarks.chartqa import CHARTQA
from benchlint.benchmarks.docvqa import DOCVQA
from benchlint.benchmarks.gqa import GQA
from benchlint.benchmarks.imageclef import IMAGECLEF
from benchlint.benchmarks.imageclef_medical import IMAGECLEF_MEDICAL
from benchlint.benchmarks.textvqa import TEXTVQA
from benchlint.benchmarks.vizwiz import VIZWIZ
from benchlint.benchmarks.vqa import VQA

BUILT_IN = Catalog([VQA, TEXTVQA, VIZWIZ, DOCVQA, GQA, CHARTQA, IMAGECLEF, IMAGECLEF_MEDICAL])
