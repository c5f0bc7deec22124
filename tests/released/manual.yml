# The examples in the manual of 0.1.0, as make_manual.py copies them. Do not edit.
README.md:
  commands:
  - |
    source .venv/bin/activate
    followlab download ngsim_events
    kedro run --env=ngsim_events --pipeline=train_iqlearn
    kedro viz run
  settings:
  - device=cuda
architecture.md:
  python:
  - |
    # my_models.py
    from followlab.drivers.base import Driver


    class Headway(Driver):
        def __init__(self, seconds):
            super().__init__(seconds=seconds)
            self.seconds = seconds

        def accelerate(self, gap, speed, leader_speed):
            return 0.15 * (gap - self.seconds * speed) + 0.5 * (leader_speed - speed)


    def learn(task, settings):
        gap, speed, _ = task.events.states[:, task.events.rows()]
        return Headway(float(gap.mean() / speed.mean()) * settings["caution"])
  yaml:
  - |
    # conf/base/parameters.yml
    custom:
      two_seconds:
        driver: my_models:Headway
        settings: {seconds: 2}
      mean_headway:
        learner: my_models:learn
        settings: {caution: 1.1}
  files:
  - drivers/
  commands:
  - followlab download
  - kedro run --pipeline=train_custom
  - followlab download waymo_events
  settings:
  - 'extra_events: true'
data.md:
  commands:
  - |
    kedro run --env=tgsim --pipeline=events --params=raw=/data/tgsim
  - |
    mkdir run
    sumo -c scenario.sumocfg --step-length 0.1 --fcd-output run/fcd.xml
    cp scenario.rou.xml run/
    kedro run --env=sumo --params=raw=run
  - followlab download ngsim_events
  - followlab download tgsim
  - kedro run --env=<source> --pipeline=events
  yaml:
  - |
    source:
      format: table
      title: NGSIM I-80 pairs
      table:
        layout: pairs
        length_unit: ft
        spacing: net
        columns:
          scene: period
          follower: follower_id
          leader: leader_id
          time: t
          spacing: spacing
          speed: v_follower
          leader_speed: v_leader
          leader_length: leader_length
  - |
    source:
      format: table
      title: Our trucks
      table:
        layout: tracks
        length_unit: m
        position: front
        rate: 25
        columns: {scene: [site, day], track: id, frame: frame, x: east, y: north, length: len, kind: type, automated: type}
        kinds: {1: car, 2: truck, 3: truck}
        automated_values: [3]
        human_values: [1, 2]
  settings:
  - extraction.roads=freeway
  - pairs=av
  files:
  - NN_tracks.csv
  - NN_tracksMeta.csv
  - NN_recordingMeta.csv
demo.md:
  commands:
  - |
    python -m followlab.sources.demo_simulation data/01_raw/large --recordings 40 --duration-s 600 --seed 1
    kedro run --params=raw=data/01_raw/large,name=large
  python:
  - |
    from followlab.sources.demo_scenario import Road
    from followlab.sources.demo_simulation import simulate

    tracks = simulate(duration_s=300, seed=1, road=Road(lanes=5, length_m=500))
  settings:
  - tracks.use_leaders=false
  files:
  - true_styles.csv
events.md:
  python:
  - |
    from followlab.events.extraction import extract_events
    from followlab.events.schema import select_pairs
    from followlab.events.settings import ExtractionSettings
    from followlab.sources.ingest import read_tracks
    from followlab.sources.settings import SourceSettings

    tracks, quality = read_tracks("data/01_raw/demo", SourceSettings(format="demo"))
    events, funnel = extract_events(tracks, ExtractionSettings(rules="wen", min_duration_s=10))
    behind_avs = select_pairs(events, "human_behind_av")
  commands:
  - kedro run --env=<source> --pipeline=events
  settings:
  - 'rules: liu'
  - 'rules: wen'
  - 'rules: auto'
  - --params=extraction.min_speed_kmh=0
  - 'source: {format: mine, reader: "my_module:READER"}'
  files:
  - events.parquet
  - tracks.json
  - track_quality.csv
  - quality.csv
  - funnel.csv
  names:
  - followlab.sources.reader.Reader
export.md:
  commands:
  - |
    pip install "followlab[onnx,sumo]"   # `onnx` for the pipeline; `sumo` only to run SUMO
    kedro run --pipeline=export
  - |
    sumo -n my.net.xml -r my.rou.xml -a idm-all-seed0.add.xml --step-length 0.1 --step-method.ballistic
  python:
  - |
    import numpy as np
    import onnxruntime

    begin, step = (onnxruntime.InferenceSession(f"adaptive-all-seed0/{name}.onnx") for name in ("begin", "step"))
    gap, speed, leader_speed = np.float32([[20], [10], [9]])
    (memory,) = begin.run(None, {"gap": gap[None], "speed": speed[None], "leader_speed": leader_speed[None]})
    for _ in range(100):
        state = {"gap": gap, "speed": speed, "leader_speed": leader_speed, "memory": memory}
        acceleration, memory = step.run(None, state)
        next_speed = np.maximum(speed + 0.1 * acceleration, 0)
        gap = gap + 0.1 * (leader_speed - (speed + next_speed) / 2)
        speed = next_speed
  - |
    import libsumo

    from followlab.drivers.store import load_driver
    from followlab.export.sumo_control import SumoControl

    libsumo.start(["sumo", "-c", "my.sumocfg", "--step-length", "0.1", "--step-method.ballistic"])
    control = SumoControl(load_driver("adaptive-all-seed0.safetensors"), libsumo)
    while libsumo.simulation.getMinExpectedNumber():
        for vehicle in libsumo.simulation.getDepartedIDList():
            control.take(vehicle)
        control.act()
        libsumo.simulationStep()
    libsumo.close()
  files:
  - exports.csv
  - NOTICE.txt
  settings:
  - 'idm: {deceleration: [1.5, 8]}'
methods.md:
  files:
  - curves.csv
  - event_fits.csv
  settings:
  - --params=grpo.reward.jerk=0.1
pareto.md:
  commands:
  - |
    kedro run --pipeline=pareto                                                # demo (simulated)
    kedro run --pipeline=pareto --env=tgsim --params=raw=<folder>,egos=human
  python:
  - |
    # my_metrics.py
    def time_to_collision(steps, pairs):
        closing_speed = steps["speed"] - steps["leader_speed"]
        return (steps["gap"] / closing_speed.where(closing_speed > 0)).clip(0, 10).fillna(10)
  - |
    from followlab.pareto.analysis import Analysis
    from followlab.project import load
    from followlab.sources.ingest import read_tracks
    from followlab.sources.settings import SourceSettings
    from followlab.tracks.settings import TrackSettings

    analysis = Analysis.load(load("pareto_analysis", env="demo"))  # or the path of analysis.safetensors
    tracks, _ = read_tracks(
        "data/01_raw/demo/freeway_1.parquet", SourceSettings(format="demo"), TrackSettings(smoothing_s=0)
    )
    objectives, metrics, account = analysis.score(tracks, egos="human", context="freeway")

    # One car behind one leader: arrays in, and a last axis of safety, efficiency and interaction out.
    scores, headroom = analysis.score_following(
        gap=[15, 30], speed=12, leader_speed=11, acceleration=-0.3, jerk=0.1
    )
  yaml:
  - |
    # conf/<source>/parameters.yml
    pareto:
      metrics:
        ttc: {function: "my_metrics:time_to_collision", better: higher, unit: s, flag: 3}
      objectives:
        safety: [risk, ttc]
  files:
  - findings.txt
  - summary.json
  - pareto_table.csv
  - objectives.parquet
  - vehicle_headroom.csv
  - av_human_table.csv
  - compared_objectives.parquet
  - metrics.parquet
  - metric_table.csv
  - step_account.csv
  - pairs.parquet
  - risk.parquet
  - tail_stability.csv
  - surface_grid.parquet
  - hull.parquet
  - figures.html
  - print/
  - analysis.safetensors
  settings:
  - 'pareto.objectives.efficiency: [headway]'
  - 'pareto.compared_steps: 0'
  - 'follower.gain_window_s: 0.1'
  names:
  - followlab.pareto.extra_metrics:time_to_collision
  - followlab.pareto.study.analyse(tracks)
pipelines.md:
  commands:
  - |
    source .venv/bin/activate
    kedro run --env=demo --pipeline=train_grpo --params=seeds=3,grpo.reward.jerk=0.1
  - |
    kedro run --to-outputs=grpo.cross_validation --params=folds=5,groups=all
  - |
    kedro run --pipeline=train_idm
    kedro run --env=ngsim_events --pipeline=train_idm --params=drivers_from=demo,name=demo_on_ngsim
  - |
    kedro run --pipeline=pareto
    kedro run --pipeline=pareto_sweep --params=surface_from=demo,name=sweep
  - followlab parameters --env demo
  yaml:
  - |
    # conf/demo/parameters.yml
    grpo:
      grid:
        noise: [0.3, 0.8]
        reward.gap: [0, 1]
  python:
  - |
    import numpy as np

    from followlab.drivers.store import load_driver
    from followlab.project import load
    from followlab.simulation.rollout import follow

    driver = load_driver(load("iqlearn.drivers")["iqlearn-all-seed0.safetensors"])  # or the file's path
    trip = follow(driver, leader_speed=np.linspace(15, 5, 300), gap=25, speed=15)
  - |
    from followlab.drivers.population import bands
    from followlab.learning.training import train
    from followlab.project import load
    from followlab.scoring.metrics import score
    from followlab.simulation.rollout import drive

    driver = train("adaptive", load("training_events"), warmup_s=3, rounds=50).driver
    print(score(drive(driver, load("test_events"), warmup_s=3)))
    print(bands(driver, load("test_events"), warmup_s=3))
  files:
  - report.html
  - drivers/
  - rewards/
  - training.csv
  - curves.csv
  - event_fits.csv
  - rollouts.parquet
  - event_scores.parquet
  - scores.csv
  - leaderboard.csv
  - fold_scores.parquet
  - cross_validation.csv
  - reward_maps.parquet
  - bands.parquet
  - band_coverage.csv
refresh.md:
  python:
  - |
    from followlab.project import load

    events = load("events", env="demo")  # also takes version=, name= and out=
  commands:
  - |
    pip install /path/to/followlab    # a clone, a wheel or a git+ URL
    followlab init study
    cd study
    kedro run --pipeline=train_iqlearn
    kedro viz
  - |
    pip install "followlab[dask]"
    dask scheduler --host 127.0.0.1
    dask worker tcp://127.0.0.1:8786 --nworkers 4 --nthreads 1 --memory-limit 0
    kedro run --pipeline=train_grpo --params=scheduler=tcp://127.0.0.1:8786,seeds=5
  - kedro run
  - followlab runs
  - followlab runs show RUN
  - followlab runs diff RUN RUN
  - followlab runs repeat RUN
  - followlab prune
  - followlab parameters --env SOURCE
  - kedro viz
  settings:
  - --params=force=true
  - force=true
  - --params=workers=N
  files:
  - about.json
report.md:
  commands:
  - |
    kedro run --pipeline=report
  - |
    kedro viz run
  - |
    followlab lineage   # takes --env, --name and --out
    python -m http.server --bind 127.0.0.1 --directory build
  - kedro run
  - kedro viz run
  - kedro viz build
  files:
  - report.html
  settings:
  - seeds=1
results.md:
  commands:
  - |
    kedro run --env=waymo_events --pipeline=evaluation --params=seeds=5
  - |
    kedro run --env=ngsim_events --pipeline=evaluation --params=seeds=5,groups=all
  - |
    kedro run --env=table --pipeline=evaluation --params=raw=<the pairs>,seeds=5,groups=all
  - kedro run
  - kedro run --pipeline=train_iqlearn
  - kedro run --env=waymo_events --pipeline=evaluation
styles.md:
  commands:
  - |
    kedro run --pipeline=clustering
    kedro run --pipeline=clustering --params=pairs=human_behind_av,split_seed=1
  python:
  - |
    from followlab.events.roster import make_roster
    from followlab.events.style_settings import StyleSettings
    from followlab.events.styling import fit_styling, style_points, style_table
    from followlab.project import load

    roster = make_roster(load("events"), pairs="human_behind_av")
    styling = fit_styling(roster, StyleSettings())
    print(style_table(style_points(roster, styling)))
  settings:
  - folds=5
  files:
  - training_events.parquet
  - test_events.parquet
  - style_table.csv
  - style_summary.json
  - style_points.parquet
  - style_model.json
  - split_summary.csv
  - training_roster.parquet
  - test_roster.parquet
traffic.md:
  commands:
  - |
    kedro run --pipeline=evaluation   # the leaderboard and the stress test
    kedro run --pipeline=traffic      # the stress test and the comparison of leaders
  - kedro run --env=waymo_events --pipeline=traffic
  python:
  - |
    from followlab.drivers.idm import IDM
    from followlab.project import load
    from followlab.simulation.conditions import Conditions
    from followlab.simulation.stress import stress_test

    tables = stress_test(IDM(1.0, 1.5, 30.0, 2.0, 1.2), Conditions.of(load("training_events")))
    print(tables["summary"].T)
  files:
  - stress_summary.csv
  - stress_cases.csv
  - string_gains.csv
  - flow_density.csv
  - platoon_trajectories.parquet
  - leader_comparison.csv
  - leader_by_speed.csv
  - leader_reward_maps.parquet
waymo.md:
  commands:
  - |
    followlab download waymo_events          # asks you to accept Waymo's terms; or --accept-licence
    followlab download tgsim i294_l2 --to ~/tgsim
  - |
    kedro run --env=waymo_motion --pipeline=events --params=raw=/data/waymo/scenario/training_20s
    kedro run --env=waymo_perception --pipeline=events --params=raw=/data/waymo/v2/training
  - followlab download waymo_events
  - followlab download ngsim_events
  settings:
  - pairs=human_behind_av
  - extraction.min_duration_s=8
1_events_and_styles.ipynb:
  python:
  - |
    import matplotlib.pyplot as plt

    from followlab.project import load, open_session

    SOURCE = "demo"  # simulated; any name that `--env` takes

    with open_session(SOURCE) as session:
        session.shows_results = False
        session.run(pipeline_names=["clustering"])

    load("funnel", SOURCE)[["data", "rule", "steps_removed", "steps_left", "long_enough"]]

    events = load("training_events", SOURCE)
    label = load("style_summary", SOURCE)["data"]
    events.head()

    name = events.groupby("event")["speed"].std().idxmax()  # the liveliest event
    event = events[events["event"] == name]

    figure, (gaps, speeds) = plt.subplots(2, sharex=True)
    event.plot(x="time", y="gap", ax=gaps, ylabel="Gap, m", legend=False, title=f"{name}; {label}")
    event.plot(x="time", y=["speed", "leader_speed"], ax=speeds, xlabel="Time, s", ylabel="Speed, m/s");

    load("style_table", SOURCE).round(2)

    band = (events["speed"] // 2 * 2 + 1).rename("Speed, m/s")
    style = events["style"].astype("str").fillna("no style")
    gaps = events.groupby([band, style])["gap"].median().unstack()
    gaps.plot(marker="o", ylabel="Median gap, m", title=label);
2_drive_behind_your_leader.ipynb:
  python:
  - |
    import matplotlib.pyplot as plt
    import numpy as np

    from followlab.drivers.store import load_driver
    from followlab.project import load, open_session
    from followlab.simulation.rollout import follow

    SOURCE = "demo"  # simulated; any name that `--env` takes

    with open_session(SOURCE) as session:
        session.shows_results = False
        session.run(pipeline_names=["train_idm", "train_adaptive"])

    drivers = {
        model: load_driver(load(f"{model}.drivers", SOURCE)[f"{model}-all-seed0.safetensors"])
        for model in ("idm", "adaptive")
    }
    label = load("idm.scores", SOURCE)["data"][0]

    time = np.arange(0, 60, 0.1)
    leader_speed = np.interp(time, [0, 15, 19, 30, 38, 60], [12, 12, 4, 4, 12, 12])

    runs = {model: follow(driver, leader_speed, gap=20, speed=12) for model, driver in drivers.items()}
    runs["adaptive"].head()

    figure, (gaps, speeds) = plt.subplots(2, sharex=True)
    speeds.plot(time, leader_speed, "k:", label="leader")
    for model, run in runs.items():
        gaps.plot(run["time"], run["gap"])
        speeds.plot(run["time"], run["speed"], label=model)
    gaps.set(ylabel="Gap, m", title=f"Trained on {label}")
    speeds.set(xlabel="Time, s", ylabel="Speed, m/s")
    speeds.legend();

    {model: f"least gap {run['gap'].min():.1f} m" for model, run in runs.items()}
3_pareto_space.ipynb:
  python:
  - |
    import matplotlib.pyplot as plt
    import numpy as np
    import plotly.graph_objects as go

    from followlab.pareto.analysis import Analysis
    from followlab.project import load, open_session

    SOURCE = "demo"  # simulated; any name that `--env` takes

    with open_session(SOURCE) as session:
        session.shows_results = False
        session.run(pipeline_names=["pareto"])

    print(load("pareto_findings", SOURCE))

    go.Figure(load("pareto_front_figure", SOURCE))

    vehicles = load("vehicle_headroom", SOURCE).query("role == 'ego'")
    vehicles.nlargest(5, "headroom_safety").round(2)

    analysis = Analysis.load(load("pareto_analysis", SOURCE))
    gap = np.linspace(3, 50, 100)
    scores = analysis.score_following(gap, speed=12, leader_speed=12, acceleration=0, jerk=0)

    figure, axes = plt.subplots()
    axes.plot(gap, scores.objectives, label=["safety", "efficiency", "interaction"])
    axes.set(xlabel="Gap, m", ylabel="Objective, 0 to 1", title=analysis.data)
    axes.legend();
