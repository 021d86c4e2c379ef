#!/bin/sh
# sbatch shards.sbatch BUNDLE RESULTS [ARGUMENTS OF assay check]
# One shard for each task of the array. To run one again: ASSAY_SHARDS=8 ASSAY_SEED=... sbatch --array=3 ...
#SBATCH --job-name=assay
#SBATCH --array=0-7
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=4
#SBATCH --time=1:00:00
set -eu

bundle=${1:?the folder of the bundle}
results=${2:?a folder for the results}
shift 2
exec "$bundle/bin/assay" check --backend "${ASSAY_BACKEND:-gpu}" --out "$results" \
  --seed "${ASSAY_SEED:-$SLURM_ARRAY_JOB_ID}" --cases "${ASSAY_CASES:-1000000}" \
  --shard "$SLURM_ARRAY_TASK_ID/${ASSAY_SHARDS:-$SLURM_ARRAY_TASK_COUNT}" "$@"
