#!/usr/bin/env bash
# Makes the data of the suites public-*: bash benchmarks/public_samples.sh RAW_FOLDER DATA_FOLDER
set -euo pipefail
raw=$1 data=$2
mkdir -p "$data"

prepare() {
  mgcrs convert "$1" "$raw/$2" -o "$data/$3.parquet"
  mgcrs split "$data/$3.parquet" --ratio "$4" -o "$data/$3.parquet"
}

prepare durecdial durecdial2/zh_dev.txt durecdial-zh 60/10/30
prepare durecdial durecdial2/en_dev.txt durecdial-en 60/10/30
prepare tgredial tgredial-original tgredial 60/10/30
for name in redial inspired duconv; do
  prepare "$name" "$name" "$name" 60/10/30
done
# A quarter of each pre-training corpus is what two cores can afford.
for name in dulemon kdconv risawoz; do
  prepare "$name" "$name" "$name" 25/0/75
done
for language in zh en; do
  mgcrs kg build "$data/durecdial-$language.parquet@train" -o "$data/graph-$language.parquet"
done
mgcrs kg build "$raw/kg-sources/movie_tags.csv" --columns=-,id,subject,标签 -o "$data/tags.parquet"
mgcrs kg build "$data/kdconv.parquet" -o "$data/kdconv-graph.parquet"
mgcrs kg qa "$data/kdconv-graph.parquet" -o "$data/kbqa.parquet"
