"""Names that several tests need."""

from pathlib import Path

from pins import BUILT

HERE = Path(__file__).parent
STORED = HERE / "stored"
RIGHT, WRONG = BUILT / "claims_right", BUILT / "claims_wrong"

LAWS = "plan status refusal exact bound written untouched repeatable crash hang"
EMULATOR_LAWS = "launch bounds alignment uninitialised race barrier warp_mask deadlock"
EDGES = """empty odd_half index64 multi_block_atomic multi_block_ordered huge misaligned strided
    reversed broadcast in_place non_finite replayed plan_only refused"""
