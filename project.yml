title: spacy_colloc
description: Trains the bundled models, reruns the two papers, and trains on your own data.

# Override these after a dot: spacy project run all . --vars.archives /data/archives
vars:
  archives: assets
  labels: assets
  corpus: corpus
  work: training
  metrics: metrics
  package: spacy_colloc/weights
  pretrained: FacebookAI/roberta-base
  embeddings: teacher  # The folder under `work` whose vectors the encoder starts from, or "none".
  raw_chunks: ""  # JSONL with `corpus`, `text` and `chunks` by character offsets, to score on.
  override: system.seed=0  # One setting for `spacy train`, such as training.max_steps=500.
  # Your own data.
  data: ""
  name: own
  model: network
  lang: en
  text_field: text
  label_field: label
  word_column: 1
  tag_column: auto
  chunk_column: -1

directories: [assets, configs, scripts, metrics]

assets:
  - dest: assets/conll2000.zip
    url: https://raw.githubusercontent.com/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28/packages/corpora/conll2000.zip
    checksum: "9529b285edd5fe47271da69df1052301"
  - dest: assets/abc.zip
    url: https://raw.githubusercontent.com/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28/packages/corpora/abc.zip
    checksum: "ffb36b67ff24cbf7daaf171c897eb904"
  - dest: assets/masc_tagged.zip
    url: https://raw.githubusercontent.com/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28/packages/corpora/masc_tagged.zip
    checksum: "a03d3ae8c6c2a1707885066e4d62582a"
  - dest: assets/senseval.zip
    url: https://raw.githubusercontent.com/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28/packages/corpora/senseval.zip
    checksum: "bfc6a33c62ddc2ec24b02701a2f364ff"
  - dest: assets/treebank.zip
    url: https://raw.githubusercontent.com/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28/packages/corpora/treebank.zip
    checksum: "78c24a97940c2504d0ad35dd3f8a560b"
  - dest: assets/reuters.zip
    url: https://raw.githubusercontent.com/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28/packages/corpora/reuters.zip
  - dest: assets/polnear.zip
    url: https://github.com/networkdynamics/PolNeAR/archive/c3eee833c035bf7b8c84f55b58c0bf7346cfae76.zip
  - dest: assets/gum.zip
    url: https://github.com/amir-zeldes/gum/archive/72ce5ac14978a324c2fd18d49484e65292cbe316.zip
  - dest: assets/ewt.zip
    url: https://github.com/UniversalDependencies/UD_English-EWT/archive/15d613d8447b3478787d4c278730a1e48a945efb.zip

workflows:
  all:
    [verify, convert, teacher, label, lexicon, train-chunker, train-main-verbs, event-teacher,
     label-events, train-categorizer, train-attributor, evaluate, bundle]
  without-teachers:
    [verify, convert, label-sample, lexicon, train-chunker, train-main-verbs,
     train-categorizer, train-attributor, evaluate, bundle]
  smoke: [sample, train-on-sample]

commands:
  - name: verify
    help: Check that the archives hold the expected files
    script:
      - 'python scripts/verify.py "${vars.archives}" "${vars.labels}/digests.json"'

  - name: convert
    help: Turn the archives into passages and articles
    script:
      - 'python scripts/convert.py "${vars.archives}" "${vars.labels}" "${vars.corpus}"'
    deps:
      - ${vars.labels}/digests.json
      - ${vars.labels}/events-train.jsonl
      - ${vars.labels}/events-dev.jsonl
      - scripts/convert.py
    outputs:
      - ${vars.corpus}/conll.passages
      - ${vars.corpus}/articles/events-train.jsonl

  - name: teacher
    help: Fine-tune the teacher of chunks, tags, sentences and main verbs
    script:
      - 'python scripts/train_teacher.py "${vars.corpus}" "${vars.work}/teacher" ${vars.pretrained}'
    deps:
      - ${vars.corpus}/conll.passages
    outputs:
      - ${vars.work}/teacher

  - name: label
    help: Have the teacher label plain text
    script:
      - 'python scripts/label.py "${vars.work}/teacher" "${vars.corpus}" "${vars.corpus}/labelled"'
    deps:
      - ${vars.work}/teacher
    outputs:
      - ${vars.corpus}/labelled

  - name: lexicon
    help: Learn the lemmas, and choose the encoder's words
    script:
      - 'python scripts/lexicon.py "${vars.corpus}/labelled" "${vars.work}/weights" --teacher "${vars.work}/${vars.embeddings}"'
    deps:
      - ${vars.corpus}/labelled
    outputs:
      - ${vars.work}/weights/lemmas.model
      - ${vars.work}/weights/vocabulary.model

  - name: train-chunker
    help: Train the encoder, with the chunker, tagger and sentence splitter
    script:
      - 'python -m spacy train configs/chunker.cfg --output "${vars.work}/chunker" --paths.corpus "${vars.corpus}" --paths.weights "${vars.work}/weights" --${vars.override}'
      - 'python scripts/export.py "${vars.work}/chunker/model-last" "${vars.work}/weights"'
    deps:
      - configs/chunker.cfg
      - ${vars.work}/weights/vocabulary.model
      - ${vars.corpus}/labelled
    outputs:
      - ${vars.work}/weights/encoder.model

  - name: train-main-verbs
    help: Train the finder of main verbs
    script:
      - 'python -m spacy train configs/main-verbs.cfg --output "${vars.work}/main-verbs" --paths.corpus "${vars.corpus}" --paths.weights "${vars.work}/weights" --${vars.override}'
      - 'python scripts/export.py "${vars.work}/main-verbs/model-last" "${vars.work}/weights"'
    deps:
      - configs/main-verbs.cfg
      - ${vars.work}/weights/encoder.model
    outputs:
      - ${vars.work}/weights/clauses.model

  - name: event-teacher
    help: Fine-tune the teacher on event classes
    script:
      - 'python scripts/label_events.py train "${vars.corpus}/articles" "${vars.work}/teacher" "${vars.work}/weights" "${vars.work}/event-teacher"'
    deps:
      - ${vars.work}/teacher
      - ${vars.corpus}/articles/events-train.jsonl
    outputs:
      - ${vars.work}/event-teacher

  - name: label-events
    help: Have that teacher label plain text
    script:
      - 'python scripts/label_events.py label "${vars.archives}" "${vars.work}/event-teacher" "${vars.work}/weights" "${vars.corpus}/articles"'
    deps:
      - ${vars.work}/event-teacher
    outputs:
      - ${vars.corpus}/articles/events-teacher.jsonl

  - name: train-categorizer
    help: Train and calibrate the event categorizer
    script:
      - 'python -m spacy train configs/categorizer.cfg --output "${vars.work}/categorizer" --paths.corpus "${vars.corpus}" --paths.weights "${vars.work}/weights" --${vars.override}'
      - 'python scripts/export.py "${vars.work}/categorizer/model-last" "${vars.work}/weights"'
    deps:
      - configs/categorizer.cfg
      - ${vars.work}/weights/clauses.model
      - ${vars.corpus}/articles/events-teacher.jsonl
    outputs:
      - ${vars.work}/weights/events.model

  - name: train-attributor
    help: Train the source attributor
    script:
      - 'python -m spacy train configs/attributor.cfg --output "${vars.work}/attributor" --paths.corpus "${vars.corpus}" --paths.weights "${vars.work}/weights" --${vars.override}'
      - 'python scripts/export.py "${vars.work}/attributor/model-last" "${vars.work}/weights"'
    deps:
      - configs/attributor.cfg
      - ${vars.work}/weights/clauses.model
      - ${vars.corpus}/articles/events-teacher.jsonl
    outputs:
      - ${vars.work}/weights/sources.model

  - name: evaluate
    help: Score the exported models
    script:
      - 'python scripts/evaluate_syntax.py "${vars.archives}" "${vars.work}/weights" "${vars.metrics}" "--raw-chunks=${vars.raw_chunks}"'
      - 'python scripts/evaluate_events.py "${vars.archives}" "${vars.corpus}/articles" "${vars.work}/weights" "${vars.metrics}"'

  - name: bundle
    help: Copy the exported models into the package
    script:
      - 'python scripts/bundle.py "${vars.work}/weights" "${vars.package}"'

  - name: sample
    help: Pack the tiny sample as archives
    script:
      - 'python scripts/sample.py pack assets/sample.txt "${vars.work}/smoke/archives"'

  - name: label-sample
    help: Stand in for the teachers, on the sample
    script:
      - 'python scripts/sample.py label "${vars.corpus}"'

  - name: train-on-sample
    help: Run the steps of `all` on the sample, with no teacher
    script:
      - 'python -m spacy project run without-teachers . --force --vars.archives "${vars.work}/smoke/archives" --vars.labels "${vars.work}/smoke/archives" --vars.corpus "${vars.work}/smoke/corpus" --vars.work "${vars.work}/smoke" --vars.metrics "${vars.work}/smoke/metrics" --vars.package "${vars.work}/smoke/package" --vars.embeddings none --vars.override training.max_steps=40'

  - name: benchmark
    help: Time every interface, beside en_core_web_sm
    script:
      - 'python scripts/benchmark.py "${vars.archives}" "${vars.metrics}"'

  - name: train-other-chunkers
    help: Train two other sizes and five separate networks, and assemble the teacher
    script:
      - 'python -m spacy train configs/chunker.cfg --output "${vars.work}/chunker-64" --paths.corpus "${vars.corpus}" --paths.weights "${vars.work}/weights" --components.basenp_chunker.model.width 64 --training.max_steps 10000'
      - 'python -m spacy train configs/chunker.cfg --output "${vars.work}/chunker-160" --paths.corpus "${vars.corpus}" --paths.weights "${vars.work}/weights" --components.basenp_chunker.model.width 160 --training.max_steps 10000'
      - 'python -m spacy train configs/chunker-separate.cfg --output "${vars.work}/chunker-separate" --paths.corpus "${vars.corpus}" --paths.weights "${vars.work}/weights"'
      - 'python -m spacy assemble configs/chunker-teacher.cfg "${vars.work}/chunker-teacher" --components.basenp_chunker.model.path "${vars.work}/teacher"'
    deps:
      - ${vars.work}/weights/vocabulary.model
    outputs:
      - ${vars.work}/chunker-teacher

  - name: compare-chunkers
    help: Plot accuracy against speed, with the peers
    script:
      - 'python scripts/compare_chunkers.py "${vars.archives}" "${vars.work}" "${vars.metrics}" "bundled=${vars.work}/chunker/model-last" "width-64=${vars.work}/chunker-64/model-last" "five-networks=${vars.work}/chunker-separate/model-last" "width-160=${vars.work}/chunker-160/model-last" "teacher=${vars.work}/chunker-teacher"'

  - name: ablate-events
    help: Cross-validate the categorizer, with and without each input
    script:
      - 'python scripts/ablate_events.py configs/categorizer.cfg "${vars.corpus}" "${vars.work}/weights" "${vars.work}/folds" "${vars.metrics}"'

  - name: collocations-study
    help: Rerun Wiebe et al. 1998, on our labels or on the file in `data`
    script:
      - 'python scripts/collocations_study.py "${vars.archives}" "${vars.labels}" "${vars.metrics}" "--data=${vars.data}" "--text-field=${vars.text_field}" "--label-field=${vars.label_field}"'

  - name: senses-study
    help: Score the vectorizer on word senses
    script:
      - 'python scripts/senses_study.py "${vars.archives}" "${vars.metrics}"'

  - name: combination-study
    help: Rerun Tjong Kim Sang et al. 2000
    script:
      - 'python scripts/combination_study.py "${vars.archives}" "${vars.work}/combination" "${vars.metrics}"'

  - name: compare-timbl
    help: Check IB1-IG and IGTree against TiMBL
    script:
      - 'python scripts/compare_timbl.py "${vars.archives}" "${vars.metrics}"'

  - name: own-chunks
    help: Train and score a chunker on the file in `data`
    script:
      - 'python scripts/own_data.py chunks "${vars.data}" "${vars.work}/${vars.name}/data" --lang ${vars.lang} --word-column=${vars.word_column} --tag-column=${vars.tag_column} --chunk-column=${vars.chunk_column}'
      - 'python -m spacy train configs/chunks/${vars.model}.cfg --output "${vars.work}/${vars.name}" --nlp.lang ${vars.lang} --paths.train "${vars.work}/${vars.name}/data/train.spacy" --paths.dev "${vars.work}/${vars.name}/data/dev.spacy" --${vars.override}'
      - 'python scripts/own_data.py score "${vars.work}/${vars.name}/model-last" "${vars.work}/${vars.name}"'

  - name: own-classes
    help: Train and score a categorizer on the file in `data`
    script:
      - 'python scripts/own_data.py classes "${vars.data}" "${vars.work}/${vars.name}/data" "--text-field=${vars.text_field}" "--label-field=${vars.label_field}"'
      - 'python -m spacy train configs/classes/${vars.model}.cfg --output "${vars.work}/${vars.name}" --paths.train "${vars.work}/${vars.name}/data" --paths.dev "${vars.work}/${vars.name}/data/dev.jsonl" --${vars.override}'
      - 'python scripts/own_data.py score "${vars.work}/${vars.name}/model-last" "${vars.work}/${vars.name}"'

  - name: package
    help: Build a wheel of the pipeline that `own-chunks` or `own-classes` trained
    script:
      - 'python -m spacy package "${vars.work}/${vars.name}/model-last" "${vars.work}/${vars.name}" --name ${vars.name} --build wheel --force'
