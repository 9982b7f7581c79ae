(** The kernel changes, under one measure and one λ. *)

From Stability Require Export Settings Maxima.

Section TwoKernels.
Context {X : Type} {T : terms X} {free : bool} {K1 K2 : X -> X -> R} {lip r square joint lam : R} {w : index T -> R}.
Context (s1 : solution T free w lam K1) (s2 : solution T free w lam K2).
Context (HT : regular T lip) (Hw : weights T w square joint) (Hlam : 0 < lam) (HK1 : kernel K1) (HK2 : kernel K2).

Let e := change s1 s2.
Let h1 := slope s1.
Let h2 := slope s2.
Let G1 := gradient T w h1.
Let G2 := gradient T w h2.
Let D := sub G1 G2.
Let Gbar := scale (/ 2) (G1 ++ G2).
Let Kbar := fun x x' => / 2 * K1 x x' + / 2 * K2 x x'.
Let Delta := fun x x' => K1 x x' - K2 x x'.

Lemma mass_G1 : mass_le G1 (lip * 1).
Proof. eapply mass_gradient; [easy | apply Hw | apply s1]. Qed.
Lemma mass_G2 : mass_le G2 (lip * 1).
Proof. eapply mass_gradient; [easy | apply Hw | apply s2]. Qed.
Lemma mass_Gbar : mass_le Gbar lip.
Proof. intros u Hu. unfold Gbar. rewrite pairing_scale, pairing_app. generalize (mass_G1 u Hu) (mass_G2 u Hu). lra. Qed.

Lemma coupled : 0 <= pairing D e.
Proof. apply solutions_coupled, Hw. Qed.

Lemma eval_Kbar f x : eval Kbar f x = / 2 * eval K1 f x + / 2 * eval K2 f x.
Proof. now apply pairing_linear. Qed.
Lemma eval_Delta f x : eval Delta f x = eval K1 f x - eval K2 f x.
Proof. apply pairing_minus. Qed.

Lemma scaled_difference x : - (2 * lam) * e x = eval K1 G1 x - eval K2 G2 x.
Proof. unfold e, change, expanded, represented. rewrite !eval_scale. fold h1 h2 G1 G2. field. lra. Qed.

(** * In the space of the first kernel *)

Lemma kernel_rkhs eta : 0 <= eta -> (forall x, rkhs_le K1 (fun x' => K1 x x' - K2 x x') eta) ->
  rkhs_le K1 e (lip * eta / (2 * lam)).
Proof.
  intros Heta H. assert (Hl : 0 <= lip * eta) by (apply Rmult_le_pos; [apply HT | easy]).
  split; [apply div_nonneg; lra|]. set (v := eval Delta G2).
  assert (Hr : forall g, Rabs (pairing g v) <= lip * 1 * (eta * norm K1 g)).
  { intros g. unfold v, eval. rewrite pairing_swap.
    apply holder; [apply mass_G2 | apply Rmult_le_pos; auto using norm_nonneg|]. intros x.
    replace (fun x' => Delta x' x) with (fun x' => K1 x x' - K2 x x'); [now apply rkhs_le_abs|].
    extensionality x'. unfold Delta. now rewrite (symmetric K1 HK1), (symmetric K2 HK2). }
  assert (E : forall g, - (2 * lam) * pairing g e = 1 * dot K1 g D + 1 * pairing g v).
  { intros g. rewrite <- (pairing_multiple g _ e _ (fun _ => eq_refl)). apply pairing_linear. intros x.
    unfold v, D. rewrite scaled_difference, eval_Delta, eval_sub. ring. }
  (* In a Hilbert space: ⟨D, D + v⟩ ≤ 0 gives ‖D + v‖ ≤ ‖v‖. *)
  assert (Hsquare : forall g, 2 * (2 * lam * pairing g e) <= dot K1 g g + lip * eta * (lip * eta)).
  { intros g. generalize (E g) (E D) (Rmult_le_pos lam _ ltac:(lra) coupled) (semidefinite K1 HK1 D)
      (Hr (g ++ D)) (pow2_ge_0 (lip * eta - norm K1 (g ++ D))) (norm_squared K1 HK1 (g ++ D)).
    rewrite abs_le, pairing_app, dot_app_l, !dot_app_r, (dot_sym K1 D g HK1). lra. }
  intros g. replace (_ * norm K1 g) with (lip * eta * norm K1 g / (2 * lam)) by (field; lra).
  apply le_div, le_of_squares; [lra | apply Rmult_le_pos; auto using norm_nonneg|].
  replace (_ * norm K1 g * _) with (norm K1 g * norm K1 g * (lip * eta * (lip * eta))) by ring.
  rewrite norm_squared by easy. apply discriminant; [apply HK1|]. intros t.
  generalize (Hsquare (scale t g)). rewrite pairing_scale. expand. lra.
Qed.

(** * At each input, or each pair of inputs *)

Context (Hr1 : radius free K1 r) (Hr2 : radius free K2 r).
Let Hr : 0 < r := proj1 Hr1.

Lemma Kbar_kernel : kernel Kbar.
Proof.
  split; [intros; unfold Kbar; now rewrite (symmetric K1 HK1), (symmetric K2 HK2)|]. intros f.
  unfold dot. rewrite (pairing_linear _ _ _ _ _ _ (eval_Kbar f)).
  generalize (semidefinite K1 HK1 f) (semidefinite K2 HK2 f). unfold dot. lra.
Qed.

Lemma Kbar_radius g m : balanced free g -> mass_le g m -> norm Kbar g <= r * m.
Proof.
  intros Hg Hm. pose proof (mass_nonneg_bound g m Hm). apply norm_le; [apply Kbar_kernel | nra|].
  unfold dot. rewrite (pairing_linear _ _ _ _ _ _ (eval_Kbar g)). fold (dot K1 g g) (dot K2 g g).
  rewrite <- (norm_squared K1), <- (norm_squared K2) by easy.
  generalize (proj2 Hr1 g m Hg Hm) (proj2 Hr2 g m Hg Hm) (norm_nonneg K1 g) (norm_nonneg K2 g). generalize (r * m). intros.
  nra.
Qed.

Lemma identity x : - (2 * lam) * e x = 1 * eval Kbar D x + 1 * eval Delta Gbar x.
Proof. rewrite scaled_difference, eval_Kbar, eval_Delta. unfold D, Gbar. rewrite !eval_sub, !eval_scale, !eval_app. lra. Qed.

Lemma values q : balanced free q -> mass_le q 1 -> 2 * lam * Rabs (pairing q e) <= r * norm Kbar D + Rabs (dot Delta q Gbar).
Proof.
  intros Hq Hm. generalize (pairing_linear q _ _ _ _ _ identity). rewrite (pairing_multiple q _ e _ (fun _ => eq_refl)).
  generalize (cauchy_schwarz Kbar Kbar_kernel q D) (Rmult_le_compat_r _ _ _ (norm_nonneg Kbar D) (Kbar_radius q 1 Hq Hm)).
  unfold dot. generalize (pairing q e) (pairing q (eval Kbar D)) (pairing q (eval Delta Gbar)). intros. cases; lra.
Qed.

Lemma energy : norm Kbar D * norm Kbar D + 2 * lam * pairing D e = - dot Delta D Gbar.
Proof.
  generalize (pairing_linear D _ _ _ _ _ identity). rewrite (pairing_multiple D _ e _ (fun _ => eq_refl)).
  rewrite (norm_squared Kbar Kbar_kernel). unfold dot. lra.
Qed.

(** For the norm of L_p: it is enough to bound K1 − K2 on the two gradients. *)
Lemma kernel_on_average x c m : free = false -> 0 <= c ->
  Rabs (dot Delta G1 G1) <= c * c -> Rabs (dot Delta G2 G2) <= c * c ->
  Rabs (eval Delta G1 x) <= m -> Rabs (eval Delta G2 x) <= m -> Rabs (e x) <= (r * c + m) / (2 * lam).
Proof.
  rewrite !abs_le. intros Hnone Hc B1 B2 E1 E2. apply abs_le, le_div; [lra|]. rewrite <- (pairing_point x e).
  eapply Rle_trans; [apply values; [intros ?; congruence | apply mass_point]|].
  apply Rplus_le_compat; [|unfold dot, Gbar; rewrite pairing_point, eval_scale, eval_app, abs_le; lra].
  apply Rmult_le_compat_l, le_of_squares; [lra | easy|].
  assert (Hsym : dot Delta G2 G1 = dot Delta G1 G2).
  { assert (E : forall f g, dot Delta f g = 1 * dot K1 f g + -1 * dot K2 f g)
      by (intros; apply pairing_linear; intros; rewrite eval_Delta; ring).
    now rewrite !E, (dot_sym K1 G1), (dot_sym K2 G1). }
  assert (dot Delta D Gbar = (dot Delta G1 G1 - dot Delta G2 G2) / 2) by (unfold D, Gbar; expand; lra).
  generalize energy (Rmult_le_pos lam _ ltac:(lra) coupled). lra.
Qed.

Context {delta : R} (Hd : 0 <= delta) (Hdelta : forall x x', Rabs (K1 x x' - K2 x x') <= delta).

(** The two inequalities that both maximisations start from. *)
Lemma premises q U V : balanced free q -> mass_le q 1 -> mass_le D U -> mass_le Gbar V ->
  2 * lam * Rabs (pairing q e) <= r * norm Kbar D + V * delta
  /\ norm Kbar D * norm Kbar D + 2 * lam * pairing D e <= U * (V * delta).
Proof.
  intros Hq Hm HU HV. pose proof (Rmult_le_pos _ _ (mass_nonneg_bound _ _ HV) Hd) as Hsize.
  assert (Hsup : sup_le (eval Delta Gbar) (V * delta)) by (intros x'; apply holder; [easy | easy | exact (Hdelta x')]).
  split; [generalize (values q Hq Hm) (holder _ _ _ _ Hm Hsize Hsup); unfold dot; lra|].
  pose proof (holder _ _ _ _ HU Hsize Hsup) as ?%abs_le.
  rewrite energy. unfold dot. lra.
Qed.

Lemma joint_mass u v : sup_le u 1 -> sup_le v 1 -> / 2 * pairing D u + pairing Gbar v <= lip * joint.
Proof.
  intros Hu Hv. destruct HT as [_ [Hl Hcost]].
  eapply Rle_trans; [|apply Rmult_le_compat_l, (mean_larger _ _ _ _ Hw u v Hu Hv); easy].
  unfold D, Gbar, G1, G2. rewrite pairing_sub, pairing_scale, pairing_app, !pairing_gradient. termwise k.
  pose proof (slope_le _ _ _ _ (proj2 (Hcost k)) (slope_subgradient s1 k H)) as S1.
  pose proof (slope_le _ _ _ _ (proj2 (Hcost k)) (slope_subgradient s2 k H)) as S2.
  generalize (pairing (probe T k) u) (pairing (probe T k) v). intros a b.
  replace (Rmax (Rabs a) (Rabs b)) with ((Rabs (b + a) + Rabs (b - a)) / 2) by (clear; cases; lra).
  pose proof (product_le _ (b + a) _ _ S1 (Rle_refl _)) as [_ B1]%abs_le.
  pose proof (product_le _ (b - a) _ _ S2 (Rle_refl _)) as [_ B2]%abs_le.
  apply (Rmult_le_compat_l _ _ _ (no_negative_weight _ _ _ _ Hw k)) in B1, B2. unfold h1, h2. lra.
Qed.

Lemma kernel_lipschitz : amplitude_le free e (joint * lip * (delta + sqrt (delta ^ 2 + 2 * r ^ 2 * delta)) / (4 * lam)).
Proof.
  intros q Hq Hm. destruct (split_bound (fun u => sup_le u 1) _ _ _ _ sup_le_zero joint_mass) as (U & Hhalf & HV).
  assert (HU : mass_le D (2 * U)) by (intros u Hu; specialize (Hhalf u Hu); lra).
  destruct (premises q _ _ Hq Hm HU HV) as [Hvalue Henergy]. apply mass_nonneg_bound in HU, HV.
  pose proof (Rmult_le_pos lam _ ltac:(lra) coupled).
  pose proof (lipschitz_maximum r delta (norm Kbar D) U _ Hd ltac:(lra) HV ltac:(lra)). apply le_div; lra.
Qed.

Context {smooth : R} (Hsmooth : 0 < smooth) (Hcocoercive : forall k, cocoercive (cost T k) smooth).

Lemma smooth_mass : mass_le D (sqrt (smooth * pairing D e * square)).
Proof.
  intros u Hu. pose proof (no_negative_weight _ _ _ _ Hw) as Hpos. apply le_of_squares; [apply sqrt_pos|].
  rewrite sqrt_sqrt by (generalize coupled (square_positive _ _ _ _ Hw); intros; repeat apply Rmult_le_pos; lra).
  assert (E : forall v, pairing D v = sum (listed T) (fun k => w k * (h1 k - h2 k) * pairing (probe T k) v))
    by (intros; unfold D, G1, G2; rewrite pairing_sub, !pairing_gradient; termwise k; ring).
  rewrite <- (balanced_shift e (balanced_sub (slope_balanced s1) (slope_balanced s2)) (shifts_allowed s1 s2) : pairing D _
    = pairing D e).
  replace (fun x => e x + _) with (fun x =>
    predictor K1 (expanded s1) (shift s1) x - predictor K2 (expanded s2) (shift s2) x)
    by (extensionality x; unfold predictor, e, change; ring).
  rewrite !E. eapply Rle_trans; [now apply sum_cauchy_schwarz|].
  apply Rmult_le_compat; [| | |now apply Hw]; termwise k; auto using Rmult_le_pos, pow2_ge_0.
  rewrite pairing_minus. unfold h1, h2, expanded.
  pose proof (Rmult_le_compat_l _ _ _ (Hpos k)
    (Hcocoercive k _ _ _ _ (slope_subgradient s1 k H) (slope_subgradient s2 k H))). lra.
Qed.

Lemma rho_positive : 0 < r ^ 2 * (square * smooth) / (2 * lam).
Proof. repeat apply Rmult_lt_0_compat; try apply Rinv_0_lt_compat; try apply Hw; lra. Qed.

Lemma kernel_smooth rho : rho = r ^ 2 * (square * smooth) / (2 * lam) ->
  amplitude_le free e (lip * delta * (1 + gain rho) / (2 * lam)).
Proof.
  intros Erho q Hq Hm. assert (Hrho : 0 < rho) by (rewrite Erho; apply rho_positive).
  destruct (premises q _ _ Hq Hm smooth_mass mass_Gbar) as [Hvalue Henergy].
  pose proof (Kbar_radius D _ (balanced_sub (slope_balanced s1) (slope_balanced s2)) smooth_mass) as Hnorm.
  set (U := sqrt (smooth * pairing D e * square)) in *.
  assert (EU : r ^ 2 * (U * U) = rho * (2 * lam * pairing D e)).
  { unfold U. rewrite sqrt_sqrt, Erho; [field; lra|].
    generalize coupled (square_positive _ _ _ _ Hw); intros; repeat apply Rmult_le_pos; lra. }
  enough (r * norm Kbar D <= lip * delta * gain rho) by (apply le_div; lra).
  apply (smooth_maximum rho _ _ (r * (r * U)) Hrho).
  - apply Rmult_le_pos; [apply HT | easy].
  - split; [apply Rmult_le_pos; [lra | apply norm_nonneg] | apply Rmult_le_compat_l; lra].
  - apply (Rmult_le_compat_l (r ^ 2 * rho)) in Henergy; [|apply Rmult_le_pos; [apply pow2_ge_0 | lra]].
    apply (Rmult_eq_compat_l (r ^ 2)) in EU. lra.
Qed.

Lemma kernel_contraction : r ^ 2 * (square * smooth) < 2 * lam ->
  amplitude_le free e (lip * delta / (2 * lam - r ^ 2 * (square * smooth))).
Proof.
  intros Hsmall q Hq Hm. eapply Rle_trans; [now apply kernel_smooth|]. pose proof rho_positive as Hrho.
  set (m := r ^ 2 * (square * smooth)) in *.
  assert (Hlt : m / (2 * lam) < 1) by (apply (Rmult_lt_reg_r (2 * lam)); [|field_simplify]; lra).
  assert (Hfactor : 0 <= lip * delta / (2 * lam)).
  { apply div_nonneg; [apply Rmult_le_pos; [apply HT | easy] | lra]. }
  replace (lip * delta / (2 * lam - m)) with (lip * delta / (2 * lam) * (1 / (1 - m / (2 * lam)))) by (field; lra).
  pose proof (Rmult_le_compat_l _ _ _ Hfactor (gain_le_contraction _ (conj Hrho Hlt))). lra.
Qed.
End TwoKernels.
