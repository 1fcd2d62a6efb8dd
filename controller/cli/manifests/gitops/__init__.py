"""What Flux and Argo CD would do to the manifests between Git and the cluster.

Neither is run, nor is Helm. Where one of them would edit our objects, or apply some that the plan
has not read, there is no plan: "no changes" would be a guess.
"""
