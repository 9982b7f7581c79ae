(** The hypotheses of the theorems on audits, and on losses that grow as a square, can be met. *)

From Coq Require Import Permutation Sorted.
From Stability Require Import Growth Cells Instances.

Example two_largest_of_three : worst 2 [1; -2; 3] (fun v => v) = 4.
Proof. simpl. cases; lra. Qed.

(** The box: least squares for the mean of 0, 0 and 3, which is 1. Any one row may be dropped. *)
Definition three := [0; 1; 2]%nat.
Definition y k := match k with 2%nat => 3 | _ => 0 end.
Definition kept s := match s with Kept => 1 | _ => 0 end.
Definition psi s k t := kept s * ((t - y k) * (t - y k)) / 2.
Definition psi' s k t := kept s * (t - y k).

Lemma squares_have_no_kinks s k : without_kinks (psi s k) (psi' s k).
Proof.
  intros t. unfold psi, psi'. split; [differentiate; lra | split; [|generalize (kept s) (y k); intros; reg]].
  intros u. generalize (pow2_ge_0 (u - t)). destruct s; simpl; lra.
Qed.

Example box_applies : exists F : proposal (linear_models [tt]) three (fun _ _ => 1),
  let can _ s := s = Kept \/ s = Dropped in
  box_checked F 1 0 can (psi' := psi') (fun _ _ => -12) (fun _ _ => 12)
  /\ in_part (rows := three) 1 0 can (fun k => match k with 2%nat => Dropped | _ => Kept end)
  /\ encloses F 1 0 can (psi' := psi') (fun _ _ => -12) (fun _ _ => 12) (G F (fun _ => 1)) (-6) 6.
Proof.
  destruct (linear_proposal [tt] three (fun _ _ => 1) (fun _ => 1) (fun _ => 1) (fun z d => z d / 3))
    as (F & Efit & Edual & Ew & EG).
  { intros z [] _. cbn. lra. }
  exists F. intros can.
  assert (Er : forall s k t, remainder F (psi' s k) k t = t - kept s * (1 + t - y k))
    by (intros; unfold remainder, psi'; rewrite Efit, Edual, Ew; cbn; ring).
  assert (EG' : forall k, G F (fun _ => 1) k = / 3) by (intros; rewrite EG; cbn; lra).
  assert (Hsums : forall c, (forall k, c k = 0 \/ c k = / 3) ->
    encloses F 1 0 can (psi' := psi') (fun _ _ => -12) (fun _ _ => 12) c (-6) 6).
  { intros c Hc. split; exists (fun _ => 1), (fun _ => 3), (fun _ => 0); (split; [|simpl; cases; lra]);
      intros k s t [<- | [<- | [<- | []]]] [-> | ->] Ht; rewrite Er;
      match goal with |- context [c ?k] => destruct (Hc k) as [-> | ->] end; simpl; lra. }
  split; [|split; [|auto]].
  - intros j s Hj Hs. split; [lra|]. exists (-6), 6. split; [apply Hsums; intros k; destruct (decide _); auto|].
    rewrite EG', !Er. destruct Hj as [<- | [<- | [<- | []]]], Hs as [-> | ->]; simpl; lra.
  - split; [intros [|[|[|k]]] _; unfold can; auto | cbn; auto].
Qed.

(** Ridge regression on the label 1, with λ = 1/2 and the loss (t − y)²/2, predicts 1/2. *)
Example growth_applies : True.
Proof.
  pose proof (constant_kernel 1 Rle_0_1) as HK. set (Z := [(tt, tt)]). set (L := fun (_ : unit) t => (t - 1) * (t - 1) / 2).
  assert (HP : probability Z (fun _ => 1)) by (split; [now repeat constructor | intros | cbn]; lra).
  assert (HL : forall y, without_kinks (L y) (fun t => t - 1)).
  { intros ? t. unfold L. split; [differentiate; lra | split; [intros u; generalize (pow2_ge_0 (u - t)); lra | reg]]. }
  assert (Hlam : 0 < / 2) by lra. assert (Hfit : least false (mean_loss Z L (fun _ => 1)) (/ 2) (constant 1) [(/ 2, tt)] 0).
  { apply (least_by_derivative HP HK Hlam HL); [easy|]. intros g c ->; [|easy]. unfold dot, predictor.
    generalize (eval (constant 1) g).
    intros u. cbn. unfold constant. lra. }
  assert (HM : forall y : unit, lipschitz (fun t => t - 1) 1) by (intros _ s t; cases; lra).
  concludes (continued_keeps_the_fit HP HK Hlam HL Hfit (fun _ => 0) (fun _ => 1) 1 (fun _ => Rle_0_1) Rlt_0_1 HM
               ltac:(intros; unfold predictor, constant; cbn; lra)).
  concludes (continued_lipschitz HL (fun _ => 0) (fun _ => 1) (fun _ => Rle_0_1) 1 Rle_0_1 ltac:(intros; cbv beta in *;
    cases; lra)).
  concludes (size_by_growth HP HK Hlam HL Hfit (/ 4) ltac:(intros ? t _; generalize (pow2_ge_0 (t - / 2)); lra)).
  exact I.
Qed.

Example audit_theorems_apply : True.
Proof.
  pose proof (constant_kernel 1 Rle_0_1) as HK.
  concludes (kernel_proposal HK true [tt] (fun _ => tt) (fun _ => 0) (fun _ => 1) 0 (fun _ _ => 1) (fun _ => -1)
               ltac:(intros; cbn; lra) ltac:(intros; cbn; unfold constant; lra) ltac:(intros; cbn; lra)).
  concludes (worst_le_largest [3; -1] (fun v => v) [3; 0] 1
               ltac:(simpl; now rewrite Rmax_right, Rmax_left
                 by lra) ltac:(repeat (apply SSorted_cons || apply Forall_cons || constructor 1); lra)).
  (* Both rows of the loss |y − t| are dropped. *)
  assert (Hbest : least false (total (rows (labels 1) (fun _ _ => 0)) (fun _ => 1)) (/ 2) (constant 1) [] 0).
  { split; [easy|]. intros g c _. generalize (semidefinite _ HK g). generalize (dot (constant 1) g g). cbn. intros. lra. }
  concludes (gap_inequality (Z := labels 1) (before := fun y t => Rabs (y - t)) (after := fun _ _ => 0) (free :=
    false) snd snd (fun _ => 0) (fun _ => true) (b := 0) HK
               ltac:(intros ? ? ? ? ?; lra) (fun _ => eq_refl) ltac:(easy)
               ltac:(intros z [<- | [<- | []]]; split; intros s; unfold predictor, constant; cbn; cases; lra) Hbest).
  (* A Gaussian at the distance 1, as q doubles, with coefficients that differ at the corners. *)
  set (K := mixture [(1, 1)] 1 2). set (a := fun (i j : bool) => (if i then 2 else 1) + (if j then 1 else 0)).
  assert (Hhalf : 0 <= / 2 <= 1) by lra.
  concludes (ratio_between a (fun i => if i then 4 else 2) _ _ 0 1 Hhalf Hhalf ltac:(intros [|]; lra) ltac:(intros [|] [|];
    unfold a; lra)).
  assert (Ht : 0 <= / 4 <= 1) by lra.
  pose proof (mixture_near_parabola [(1, 1)] 1 2 (/ 2) (/ 4) ltac:(intros ? [<- | []]; simpl;
    lra) Rlt_0_1 Rlt_0_2 ltac:(lra) Ht) as Hnear.
  assert (Hbounded : forall v : bool -> bool -> R, exists B, 0 <= B /\ forall i j, - B <= v i j <= B).
  { intros v. exists (Rabs (v true true) + Rabs (v true false) + Rabs (v false true) + Rabs (v false false)).
    split; [|intros [|] [|]]; clear; cases; lra. }
  destruct (Hbounded (chord [tt] (fun _ => K) (fun i j _ => a i j) a)) as (B & _ & HB),
    (Hbounded (fun i j => - bend [tt] (fun _ => K) (fun i j _ => a i j) (/ 2) i j / 4)) as (B' & Hpos & HB').
  concludes (value_in_cell _ _ _ _ _ _ _ _ _ _ _ _ 3 Hhalf Ht HB HB' ltac:(lra) (Rle_trans _ _ _ (Rabs_pos _) Hnear)
    (fun _ _ => Hnear)
               ltac:(intros [|] [|]; unfold a; simpl; clear; cases; lra)).
  exact I.
Qed.
