import type { Category } from './rule.js';

export const infrastructure: Category = {
  name: 'System and data',
  rules: [
    {
      reason: 'Change live infrastructure',
      commands: [
        'terraform|tofu|terragrunt apply',
        'terragrunt run-all apply',
        'pulumi up|update',
        'ansible-playbook *',
      ],
      unless: /--(check|syntax-check|list-\w+|preview-only)\b/,
      pauses: ['terraform apply -auto-approve', 'tofu apply -destroy', 'ansible-playbook -i prod site.yml'],
      passes: ['terraform plan', 'pulumi preview', 'ansible-playbook --check site.yml'],
    },
    {
      reason: 'Change what runs in a cluster',
      commands: [
        'kubectl|oc apply|create|replace|patch|scale|set|cordon|taint',
        'kubectl|oc rollout restart|undo',
        'helm install|upgrade|rollback',
        'helmfile apply|sync',
        'argocd app sync',
      ],
      unless: /context[ =](kind-|minikube|docker-desktop|k3d-)/,
      pauses: ['kubectl apply -f k8s/', 'kubectl scale deploy/api --replicas=0', 'helm upgrade --install api ./chart'],
      passes: ['kubectl apply --dry-run=server -f k8s/', 'helm template ./chart', 'kubectl rollout status deploy/api'],
    },
    {
      reason: 'Mirror to cloud storage, deleting what the source lacks',
      commands: ['aws s3 sync', 'gsutil rsync', 'gcloud storage rsync', 'rclone sync'],
      with: /--delete|\s-\w?d\b|^sync /,
      pauses: ['aws s3 sync dist s3://site --delete', 'rclone sync dist remote:site'],
      passes: ['aws s3 sync s3://site dist'],
    },
    {
      reason: 'Open cloud storage to the public',
      commands: ['aws s3|s3api', 'gsutil acl|iam', 'gcloud ** add-iam-policy-binding'],
      with: /public-read|put-bucket-policy|all(Authenticated)?Users/i,
      pauses: ['aws s3api put-bucket-acl --bucket b --acl public-read', 'gsutil iam ch allUsers:objectViewer gs://b'],
      passes: ['aws s3api get-bucket-acl --bucket b'],
    },
    {
      reason: "Delete a project's container volumes",
      commands: ['docker|podman compose down|rm', 'docker-compose|podman-compose down|rm', 'supabase stop'],
      with: / (-v|--volumes|--no-backup)\b/,
      pauses: ['docker compose down -v', 'supabase stop --no-backup'],
      passes: ['docker compose down'],
    },
  ],
};
