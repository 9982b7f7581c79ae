(** A loss that grows as a square is not Lipschitz. Continued by straight lines beyond the fitted values it is, and it
    keeps its minimizer. So the theorems apply, with the largest slope in between for lip. *)

From Stability Require Export Box.

Definition clamp lo hi t := Rmax lo (Rmin hi t).

Section Continued.
Context {Y : Type} {L L' : Y -> R ->
  R} (HL : forall y, without_kinks (L y) (L' y)) (lo hi : Y -> R) (Horder : forall y, lo y <= hi y).

Let held y := clamp (lo y) (hi y).
Definition continued y t := L y (held y t) + L' y (held y t) * (t - held y t).

Lemma continued_subgradient y t : subgradient (continued y) t (L' y (held y t)).
Proof.
  intros s. unfold continued. pose proof (fun t => proj1 (proj2 (HL y t))) as H.
  generalize (H (held y t) (held y s)) (monotone _ _ _ _ _ (H (held y s)) (H (held y t))).
  assert (Hcases : held y s = held y t \/ held y s = s \/ held y t < held y s < s \/ s < held y s < held y t)
    by (generalize (Horder y); unfold held, clamp; cases; lra).
  destruct Hcases as [-> | [-> | Hout]]; try lra. generalize dependent (held y s). generalize (held y t).
  intros a c Hout ? Hm.
  enough (0 <= (L' y c - L' y a) * (s - c)) by lra. revert Hm. generalize (L' y c - L' y a). clear - Hout.
  intros e ?. destruct Hout; [assert (0 <= e) | assert (e <= 0)]; nra.
Qed.

Theorem continued_lipschitz lip : 0 <= lip -> (forall y t, lo y <= t <= hi y -> Rabs (L' y t) <= lip) ->
  lipschitz_loss continued lip.
Proof.
  intros Hlip H. split; [easy|]. intros y. apply (lipschitz_by_slopes _ _ _ (continued_subgradient y)).
  intros t. apply H. generalize (Horder y). unfold held, clamp. cases; lra.
Qed.

Context {smooth : R} (Hsmooth : 0 < smooth) (HM : forall y, lipschitz (L' y) smooth).

Let held_slope y : lipschitz (fun t => L' y (held y t)) smooth.
Proof.
  intros s t. eapply Rle_trans; [apply HM|]. apply Rmult_le_compat_l; [lra|]. unfold held, clamp. clear. cases; lra.
Qed.

Theorem continued_smooth : smooth_loss continued smooth.
Proof.
  split; [easy|]. intros y. eexists. split; [|apply (held_slope y)].
  apply (derivative_by_slopes _ _ smooth (continued_subgradient y) Hsmooth (held_slope y)).
Qed.

Lemma continued_without_kinks y : without_kinks (continued y) (fun t => L' y (held y t)).
Proof.
  intros t. split; [apply (derivative_by_slopes _ _ smooth (continued_subgradient y) Hsmooth (held_slope y))|].
  split; [apply continued_subgradient|]. intros eps Heps. exists (eps / smooth). split; [now apply Rdiv_lt_0_compat|].
  intros s [_ Hs%(Rmult_lt_compat_l smooth)]; [|easy]. eapply Rle_lt_trans; [apply held_slope|].
  replace eps with (smooth * (eps / smooth)) by (field; lra). exact Hs.
Qed.
End Continued.

Section Fit.
Context {X Y : Type} {Z : list (X * Y)} {P : X * Y -> R} {K : X -> X -> R} {lam : R} {free : bool} {f : expansion X} {b : R}.
Context (HP : probability Z P) (HK : kernel K) (Hlam : 0 < lam).

Lemma least_by_derivative {L L' : Y -> R -> R} : (forall y, without_kinks (L y) (L' y)) -> allowed free b ->
  least free (mean_loss Z L P) lam K f b <-> forall g c, allowed free c ->
  2 * lam * dot K f g + sum Z (fun z => P z * L' (snd z) (predictor K f b (fst z)) * predictor K g c (fst z)) = 0.
Proof.
  intros HL Hb. set (M := kernel_models HK free). set (share := fun z => P z / (2 * lam)).
  set (psi := fun z t => share z * (L (snd z) t - L (snd z) 0)). set (psi' := fun z t => share z * L' (snd z) t).
  assert (Hpsi : forall z, without_kinks (psi z) (psi' z)).
  { intros z t. destruct (HL (snd z) t) as (Hd & Hs & Hc). unfold psi, psi'. split; [differentiate; ring | split].
    - intros s. generalize (Rmult_le_compat_l (share z) _ _ (div_nonneg _ (2 * lam) (mass_nonneg _ _ HP z) ltac:(lra))
        (Hs s)). lra.
    - now apply (continuity_pt_scal (L' (snd z))). }
  assert (Evalue : forall g c, allowed free c -> value ((g, c) : M) = predictor K g c).
  { intros g c Hc. extensionality x. unfold predictor. simpl. destruct free; [|rewrite Hc]; easy. }
  assert (Hall : forall A : expansion X -> (X -> R) ->
    Prop, (forall v : M, A (fst v) (value v)) <-> forall g c, allowed free c -> A g (predictor K g c)).
  { intros A. split; [intros H g c <-%(Evalue g); apply (H (g, c)) | intros H [g c]; apply (H g (if free then c else 0));
      now intros ->]. }
  transitivity (minimizes (rows := Z) (x := fst) psi ((f, b) : M)).
  - assert (E : forall n u, n / 2 + sum Z (fun z => psi z (u (fst z))) = / (2 * lam) * (mean_loss Z L P u + lam * n)).
    { intros n u. rewrite Rmult_plus_distr_l, Rplus_comm. f_equal; [|field; lra]. unfold mean_loss, psi, share, shifted.
      termwise z. lra. }
    assert (Hinverse : 0 < / (2 * lam)) by (apply Rinv_0_lt_compat; lra). unfold minimizes, objective.
    rewrite (Evalue f b Hb).
    symmetry. eapply iff_trans; [exact (Hall (fun g u =>
      dot K f f / 2 + sum Z (fun z => psi z (predictor K f b (fst z))) <= dot K g g / 2 + sum Z (fun z =>
        psi z (u (fst z)))))|]. symmetry.
    split; [intros [_ H] | intros H; split; [easy|]]; intros g c Hc%(H g); rewrite !E in *;
      [apply Rmult_le_compat_l | apply (Rmult_le_reg_l (/ (2 * lam)))]; lra.
  - rewrite (stationary Hpsi). cbv zeta. rewrite (Evalue f b Hb).
    eapply iff_trans; [exact (Hall (fun g u =>
      dot K f g + sum Z (fun z => psi' z (predictor K f b (fst z)) * u (fst z)) = 0))|].
    assert (E : forall u, sum Z (fun z => P z * L' (snd z) (predictor K f b (fst z)) * u (fst z))
                          = 2 * lam * sum Z (fun z => psi' z (predictor K f b (fst z)) * u (fst z)))
      by (intros; termwise z; unfold psi', share; field; lra).
    split; intros H g c Hc%(H g); rewrite E in *; nra.
Qed.

Context {L L' : Y -> R -> R} (HL : forall y, without_kinks (L y) (L' y)) (Hfit : least free (mean_loss Z L P) lam K f b).

Theorem continued_keeps_the_fit lo hi smooth : (forall y, lo y <= hi y) -> 0 < smooth ->
  (forall y, lipschitz (L' y) smooth) ->
  (forall z, In z Z -> 0 < P z -> lo (snd z) <= predictor K f b (fst z) <= hi (snd z)) ->
  least free (mean_loss Z (continued (L := L) (L' := L') lo hi) P) lam K f b.
Proof.
  intros Horder Hsmooth HM Hinside.
  apply (least_by_derivative (continued_without_kinks HL lo hi Horder Hsmooth HM) (proj1 Hfit)).
  intros g c Hc. rewrite <- (proj1 (least_by_derivative HL (proj1 Hfit)) Hfit g c Hc) at 1. f_equal. termwise z.
  destruct (mass_nonneg _ _ HP z) as [Hheavy%(Hinside z H) | <-]; [|ring]. unfold clamp. now rewrite Rmin_right, Rmax_right.
Qed.

(** How large the fit can be: c bounds −t·L'(y, t). *)
Theorem size_by_growth c : (forall z t, In z Z -> - t * L' (snd z) t <= c) -> 2 * lam * dot K f f <= c.
Proof.
  intros H. pose proof (proj1 (least_by_derivative HL (proj1 Hfit)) Hfit f b (proj1 Hfit)) as E.
  enough (0 <= c * sum Z P + sum Z (fun z => P z * L' (snd z) (predictor K f b (fst z)) * predictor K f b (fst z)))
    by (rewrite (mass_one _ _ HP) in *; lra).
  termwise z. generalize (Rmult_le_compat_l _ _ _ (mass_nonneg _ _ HP z) (H z (predictor K f b (fst z)) H0)). lra.
Qed.
End Fit.
