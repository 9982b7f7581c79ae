(** Subgradients of a convex function of one variable. *)

From Coq Require Import Classical.
From Stability Require Export Sums.

Lemma monotone phi t h t' h' : subgradient phi t h -> subgradient phi t' h' -> 0 <= (h - h') * (t - t').
Proof. intros H H'. specialize (H t'). specialize (H' t). lra. Qed.

Lemma slope_le phi lip t h : lipschitz phi lip -> subgradient phi t h -> Rabs h <= lip.
Proof.
  intros Hl H. generalize (H (t + 1)) (H (t - 1)) (Hl (t + 1) t) (Hl t (t - 1)).
  replace (t + 1 - t) with 1 by ring. replace (t - (t - 1)) with 1 by ring. rewrite Rabs_R1, !abs_le. lra.
Qed.

Lemma subgradient_is_derivative phi t h d : derivable_pt_lim phi t d -> subgradient phi t h -> h = d.
Proof.
  intros Hd H. apply cond_eq. intros eps Heps. destruct (Hd eps Heps) as [[r Hr] Hnear]. simpl in Hnear.
  assert (Hq : forall s, s <> 0 -> Rabs s < r -> exists q, h * s <= q * s /\ Rabs (q - d) < eps).
  { intros s Hs Hsr. exists ((phi (t + s) - phi t) / s). split; [|auto].
    replace (_ / s * s) with (phi (t + s) - phi t) by (now field). specialize (H (t + s)). lra. }
  destruct (Hq (r / 2)) as (q & ? & ?%Rabs_def2); [lra | cases; lra |].
  destruct (Hq (- r / 2)) as (q' & ? & ?%Rabs_def2); [lra | cases; lra |].
  assert (q' <= h <= q) by nra. apply Rabs_def1; lra.
Qed.

Lemma lipschitz_by_slopes phi slope lip : (forall t, subgradient phi t (slope t)) -> (forall t, Rabs (slope t) <= lip) ->
  convex phi /\ lipschitz phi lip.
Proof.
  intros H Hsize. split.
  - intros s t a Ha. set (m := a * s + (1 - a) * t).
    generalize (Rmult_le_compat_l a _ _ ltac:(lra) (H m s)) (Rmult_le_compat_l (1 - a) _ _ ltac:(lra) (H m t)). unfold m.
    lra.
  - intros s t. generalize (H t s) (H s t) (product_le _ (s - t) _ _ (Hsize s) (Rle_refl _))
      (product_le _ (s - t) _ _ (Hsize t) (Rle_refl _)).
    rewrite !abs_le. lra.
Qed.

Lemma derivative_by_slopes phi slope M : (forall t, subgradient phi t (slope t)) -> 0 < M -> lipschitz slope M ->
  forall t, derivable_pt_lim phi t (slope t).
Proof.
  intros H HM Hslope t eps Heps. exists (mkposreal _ (Rdiv_lt_0_compat _ _ Heps HM)). simpl.
  intros d Hd Hsmall%(Rmult_lt_compat_l M); [|easy].
  replace eps with (M * (eps / M)) by (field; lra). eapply Rle_lt_trans; [|exact Hsmall].
  generalize (H t (t + d)) (H (t + d) t) (product_le _ d _ _ (Hslope (t + d) t) (Rle_refl _)).
  replace (t + d - t) with d by ring. intros ? ? ?%abs_le.
  apply (Rmult_le_reg_r (Rabs d)); [now apply Rabs_pos_lt|]. rewrite <- Rabs_mult at 1.
  replace ((_ / d - _) * d) with (phi (t + d) - phi t - slope t * d) by (now field). apply abs_le. lra.
Qed.

Lemma derivative_equals f t d d' : derivable_pt_lim f t d -> d = d' -> derivable_pt_lim f t d'.
Proof. now intros H <-. Qed.

(** Leaves the equation between the derivative that the rules give and the one in the goal. *)
Ltac by_rules := cbv beta; lazymatch goal with
  | |- derivable_pt_lim (fun _ => ?c) _ _ => apply (derivable_pt_lim_const c)
  | |- derivable_pt_lim (fun t => t) _ _ => apply derivable_pt_lim_id
  | |- derivable_pt_lim (fun t => @?f t + @?g t) _ _ => eapply (derivable_pt_lim_plus f g); by_rules
  | |- derivable_pt_lim (fun t => @?f t - @?g t) _ _ => eapply (derivable_pt_lim_minus f g); by_rules
  | |- derivable_pt_lim (fun t => @?f t * @?g t) _ _ => eapply (derivable_pt_lim_mult f g); by_rules
  | |- derivable_pt_lim (fun t => - @?f t) _ _ => eapply (derivable_pt_lim_opp f); by_rules
  | |- derivable_pt_lim (fun t => exp (@?f t)) _ _ => eapply (derivable_pt_lim_comp f exp);
    [by_rules | apply derivable_pt_lim_exp]
  | _ => eassumption
  end.
Ltac differentiate := unfold Rdiv; eapply derivative_equals; [by_rules | cbv beta].

Definition cocoercive phi M :=
  forall t h t' h', subgradient phi t h -> subgradient phi t' h' -> (h - h') ^ 2 <= M * ((h - h') * (t - t')).

Lemma smooth_cocoercive {Y} (L : Y -> R -> R) M y : smooth_loss L M -> cocoercive (shifted L y) M.
Proof.
  intros [HM H] t h t' h' Hh Hh'. destruct (H y) as (L' & Hd & Hl). specialize (Hl t t').
  assert (E : forall t h, subgradient (shifted L y) t h -> L' t = h).
  { intros a b Hab. symmetry. apply (subgradient_is_derivative (L y) a); [easy|].
    intros s. specialize (Hab s). unfold shifted in Hab. lra. }
  rewrite (E _ _ Hh), (E _ _ Hh') in Hl.
  rewrite <- (Rabs_pos_eq _ (monotone _ _ _ _ _ Hh Hh')), Rabs_mult, <- pow2_abs.
  pose proof (Rabs_pos (h - h')). nra.
Qed.

Lemma shifted_loss {Y} (L : Y -> R -> R) lip : lipschitz_loss L lip -> lipschitz_loss (shifted L) lip.
Proof.
  intros [Hl H]. split; [easy|]. intros y. destruct (H y) as [Hc Hlip]. unfold shifted. split.
  - intros s t a Ha. specialize (Hc s t a Ha). lra.
  - intros s t. replace (_ - _ - _) with (L y s - L y t) by ring. apply Hlip.
Qed.

(** * A Lipschitz curve of pairs (h, t), with a point for every h, meets the graph of the subgradients.

    The meeting point is the supremum of the h that are at most the right slope at their t. *)
Section Crossing.
Context (phi : R -> R) (lip : R) (Hconvex : convex phi) (Hlip : lipschitz phi lip).

Let below_right_slope t h := forall d, 0 < d -> h * d <= phi (t + d) - phi t.
Let above_left_slope t h := forall d, 0 < d -> phi t - phi (t - d) <= h * d.

Lemma below_or_above t h : below_right_slope t h \/ above_left_slope t h.
Proof.
  destruct (classic (above_left_slope t h)) as [|[c H]%not_all_ex_not]; [now right | left].
  apply imply_to_and in H as [Hc H%Rnot_le_lt]. intros d Hd.
  set (a := c / (c + d)). assert (E : a * (c + d) = c) by (unfold a; field; lra).
  assert (Ha : 0 < a < 1) by nra. pose proof (Hconvex (t + d) (t - c) a ltac:(lra)) as Hm.
  replace (a * (t + d) + (1 - a) * (t - c)) with t in Hm by lra.
  apply (Rmult_le_reg_l a); [lra|]. replace (a * (h * d)) with ((1 - a) * (h * c)) by (unfold a; field; lra). nra.
Qed.

Lemma crossing (curve : R -> R -> Prop) C : 0 <= lip -> 0 <= C ->
  (forall h, exists t, curve h t) ->
  (forall h t h' t', curve h t -> curve h' t' -> Rabs (t - t') <= C * Rabs (h - h')) ->
  exists h t, curve h t /\ subgradient phi t h.
Proof.
  intros Hl HC Htotal Hcurve.
  assert (Hstep : forall t d, 0 < d -> - (lip * d) <= phi (t + d) - phi t <= lip * d).
  { intros t d Hd. apply abs_le. generalize (Hlip (t + d) t). now replace (Rabs (t + d - t)) with d by (cases; lra). }
  destruct (completeness (fun h => exists t, curve h t /\ below_right_slope t h)) as (h & Hupper & Hleast).
  { exists lip. intros h (t & _ & H). generalize (H 1) (Hstep t 1). lra. }
  { destruct (Htotal (- lip)) as [t Ht]. exists (- lip), t. split; [easy|]. intros d Hd. generalize (Hstep t d). lra. }
  destruct (Htotal h) as [t Ht]. exists h, t. split; [easy|].
  assert (Hnear : forall h' t' e d, curve h' t' -> Rabs (h' - h) <= e ->
                    - (lip * (C * e)) <= phi (t' + d) - phi (t + d) <= lip * (C * e)).
  { intros h' t' e d Ht' He. apply abs_le. eapply Rle_trans; [apply Hlip|]. apply Rmult_le_compat_l; [easy|].
    replace (t' + d - (t + d)) with (t' - t) by ring. specialize (Hcurve _ _ _ _ Ht' Ht). nra. }
  intros s. destruct (Rtotal_order s t) as [Hs | [-> | Hs]]; [|lra|].
  - apply (le_in_the_limit _ _ (2 * lip * C + (t - s))). intros e He. destruct (Htotal (h + e)) as [t' Ht'].
    destruct (below_or_above t' (h + e)) as [H | H]; [assert (h + e <= h) by (apply Hupper; eauto); lra|].
    assert (Hh : Rabs (h + e - h) <= e) by (apply abs_le; lra).
    generalize (H (t - s) ltac:(lra)) (Hnear _ _ e 0 Ht' Hh) (Hnear _ _ e (s - t) Ht' Hh).
    rewrite !Rplus_0_r, Rplus_minus. replace (t' - (t - s)) with (t' + (s - t)) by ring. lra.
  - apply (le_in_the_limit _ _ (2 * lip * C + (s - t))). intros e He. apply NNPP. intros Hfalse.
    assert (h <= h - e); [|lra]. apply Hleast. intros h' Hin. pose proof (Hupper h' Hin).
    destruct Hin as (t' & Ht' & Hbelow). apply Rnot_lt_le. intros Hclose. apply Hfalse.
    assert (Hh : Rabs (h' - h) <= e) by (apply abs_le; lra).
    generalize (Hbelow (s - t) ltac:(lra)) (Hnear _ _ e 0 Ht' Hh) (Hnear _ _ e (s - t) Ht' Hh).
    rewrite !Rplus_0_r, Rplus_minus. assert ((h - e) * (s - t) <= h' * (s - t)) by nra. lra.
Qed.
End Crossing.
