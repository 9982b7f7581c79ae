(** The measure changes, with or without an intercept: some rows are paired and move, and the rest are replaced. *)

From Stability Require Export Paths.

Definition shrunk a b := 0 <= a <= b \/ b <= a <= 0.

Lemma shrunk_product a b u m : shrunk a b -> 0 <= m -> - m <= u * b -> - m <= u * a.
Proof. intros [] ? ?; destruct (Rle_dec 0 u); nra. Qed.

(** For the difference t of two intercepts there is a c that keeps f + c small, and between 0 and f + t. *)
Definition clamps {X} (u : X -> R) t c := c = t \/ (c <= t /\ forall x, 0 <= u x + c) \/ (t <= c /\ forall x, u x + c <= 0).
Definition reaches {X} free (K : X -> X -> R) reach := 0 <= reach /\ forall f t, allowed free t ->
  exists c, allowed free c /\ clamps (eval K f) t c /\ sup_le (fun x => eval K f x + c) (reach * norm K f).

Lemma reaches_by_kappa {X} {K : X -> X -> R} {kappa} : kernel K -> 0 < kappa -> (forall x, K x x <= kappa ^ 2) ->
  reaches false K kappa.
Proof.
  intros. split; [lra|]. intros f t ->; [|easy]. exists 0. split; [easy|]. split; [now left|].
  intros x. rewrite Rplus_0_r. now apply reproducing.
Qed.

Lemma reaches_by_diameter {X} {K : X -> X -> R} {D} : kernel K -> 0 < D -> (forall x x', squared_distance K x x' <= D ^ 2) ->
  reaches true K D.
Proof.
  intros HK HD H. split; [lra|]. intros f t _. destruct (centre_by_diameter HK D f HD H) as [m Hm].
  set (s := D / 2 * norm K f) in *. replace (D * norm K f) with (2 * s) by (unfold s; lra).
  assert (Hx : forall x, - s <= eval K f x + m <= s) by (intros; apply abs_le, Hm).
  destruct (Rle_dec (m + s) t); [exists (m + s) | destruct (Rle_dec t (m - s)); [exists (m - s) | exists t]];
    (split; [easy|]; split; [|intros x; apply abs_le; generalize (Hx x); lra]).
  - right. left. split; [easy | intros x; generalize (Hx x); lra].
  - right. right. split; [easy | intros x; generalize (Hx x); lra].
  - now left.
Qed.

Lemma root_mean_square_triangle {A} (l : list A) w f g a b : (forall k, 0 <= w k) ->
  sqrt (sum l (fun k => w k * f k ^ 2)) <= a -> sqrt (sum l (fun k => w k * g k ^ 2)) <= b ->
  forall F, 0 <= F -> sum l (fun k => w k * (F * f k + g k) ^ 2) <= (F * a + b) ^ 2.
Proof.
  intros Hw Ha Hb F HF.
  assert (H : forall f a, sqrt (sum l (fun k => w k * f k ^ 2)) <= a ->
    0 <= a /\ 0 <= sum l (fun k => w k * f k ^ 2) <= a * a).
  { intros u c. assert (Hs : 0 <= sum l (fun k => w k * u k ^ 2)) by (apply sum_nonneg; auto using Rmult_le_pos, pow2_ge_0).
    generalize (sqrt_sqrt _ Hs) (sqrt_pos (sum l (fun k => w k * u k ^ 2))). nra. }
  apply H in Ha as [Ha [? Hf]], Hb as [Hb [? Hg]].
  assert (Hmixed : sum l (fun k => w k * f k * g k) <= a * b).
  { apply le_of_squares; [now apply Rmult_le_pos|]. eapply Rle_trans; [now apply sum_cauchy_schwarz|].
    eapply Rle_trans; [apply Rmult_le_compat; eassumption | lra]. }
  apply (Rmult_le_compat_l (F * F)) in Hf; [|nra]. apply (Rmult_le_compat_l (2 * F)) in Hmixed; [|lra].
  eapply Rle_trans; [|eapply Rle_trans; [apply (Rplus_le_compat _ _ _ _ Hf (Rplus_le_compat _ _ _ _ Hmixed Hg)) | lra]].
  termwise k. lra.
Qed.

Section Transport.
Context {X Y : Type} {Z : list (X * Y)} {L : Y -> R -> R} {free : bool} {K : X -> X -> R} {lip r reach lam : R}.
Context {P1 P2 : X * Y -> R} {pi : (X * Y) * (X * Y) -> R}.
Context (s1 : solution (rows Z (shifted L)) free P1 lam K) (s2 : solution (rows Z (shifted L)) free P2 lam K).
Context (HL : lipschitz_loss L lip) (HP1 : probability Z P1) (HP2 : probability Z P2) (Hlam : 0 < lam) (HK : kernel K).
Context (Hr : radius free K r) (Hreach : reaches free K reach) (Hpi : partial_coupling Z P1 P2 pi).
Context {unpaired : R} (Hunpaired : left_unpaired Z P1 P2 pi * reach <= unpaired).

Let e := sub (expanded s1) (expanded s2).
Let N := norm K e.
Let F := lip * r / (2 * lam).
Let h1 := slope s1.
Let h2 := slope s2.
Let all_pairs := list_prod Z Z.
Let HT := rows_regular Z L lip P1 HP1 HL.

Let sizes : norm K (expanded s1) <= F /\ norm K (expanded s2) <= F.
Proof. split; apply (size HT Hr); try easy; now apply rows_weights. Qed.

Let subgradient_at {P} (s : solution (rows Z (shifted L)) free P lam K) z : In z Z ->
  subgradient (shifted L (snd z)) (eval K (expanded s) (fst z) + shift s) (slope s z) /\ Rabs (slope s z) <= lip.
Proof.
  intros Hz%(slope_subgradient s). simpl in Hz. rewrite pairing_point in Hz. split; [easy|].
  eapply slope_le, Hz. apply (shifted_loss L lip HL).
Qed.

(** What each pair may add to the energy, for a function v that lies between 0 and the change of the predictor. *)
Lemma energy_by_pairs (share : (X * Y) * (X * Y) -> R) :
  (forall c z z', clamps (eval K e) (shift s1 - shift s2) c -> In z Z -> In z' Z -> 0 < pi (z, z') ->
     h2 z' * (eval K e (fst z') + c) - h1 z * (eval K e (fst z) + c) <= share (z, z')) ->
  2 * lam * N ^ 2 <= lip * unpaired * N + sum all_pairs (fun k => pi k * share k).
Proof.
  intros Hshare. destruct (proj2 Hreach e _ (shifts_allowed s1 s2)) as (c & Hc & Hclamp & Hsup). fold N in Hsup.
  set (v := fun x => eval K e x + c) in *. destruct Hpi as (Hpos & _ & Hrest).
  set (Q1 := first_rest Z P1 pi). set (Q2 := second_rest Z P2 pi) in *.
  assert (E : 2 * lam * N ^ 2 = sum Z (fun z => Q2 z * h2 z * v (fst z) - Q1 z * h1 z * v (fst z))
                                + sum all_pairs (fun k => pi k *
                                    (h2 (snd k) * v (fst (snd k)) - h1 (fst k) * v (fst (fst k))))).
  { transitivity (pairing (gradient (rows Z (shifted L)) P2 h2) v - pairing (gradient (rows Z (shifted L)) P1 h1) v).
    - unfold v. rewrite !(balanced_shift (free := free)), !(pairing_represented Hlam) by (easy || apply slope_balanced).
      generalize (norm_squared K HK e). fold N. unfold dot, e at 1. rewrite pairing_sub. unfold expanded, h1, h2. intros H.
      apply (Rmult_eq_compat_l (2 * lam)) in H. lra.
    - rewrite !pairing_gradient, (sum_ext all_pairs _ _ (fun k _ => Rmult_minus_distr_l _ _ _)), (sum_minus all_pairs).
      unfold all_pairs. rewrite !sum_pairs, (sum_swap Z Z). cbn [fst snd listed rows probe index]. termwise z.
      rewrite !sum_scale_r, pairing_point. unfold Q1, Q2, first_rest, second_rest. ring. }
  rewrite E. apply Rplus_le_compat.
  - apply Rle_trans with (left_unpaired Z P1 P2 pi * (lip * (reach * N))).
    2: generalize (Rmult_le_compat_l (lip * N) _ _ (Rmult_le_pos _ _ (proj1 HL) (norm_nonneg K e)) Hunpaired); lra.
    unfold left_unpaired, total_variation. fold Q1 Q2. rewrite <- sum_scale_r. apply sum_le. intros z Hz.
    destruct (subgradient_at s1 z Hz) as [G1 Hsize], (subgradient_at s2 z Hz) as [G2 _].
    assert (Hsign : - 0 <= (h1 z - h2 z) * v (fst z)).
    { apply (shrunk_product _ (eval K e (fst z) + (shift s1 - shift s2))); [|lra|].
      - unfold v, shrunk. destruct Hclamp as [-> | [[? H'] | [? H']]]; try specialize (H' (fst z)); lra.
      - generalize (monotone _ _ _ _ _ G1 G2). unfold e, h1, h2. rewrite eval_sub. lra. }
    generalize (product_le (Q1 z - Q2 z) _ _ _ (Rle_refl _) (product_le _ _ _ _ Hsize (Hsup (fst z))))
      (Rmult_le_compat_l _ _ _ (Hrest z) Hsign). rewrite abs_le. fold h1. lra.
  - apply sum_le. intros [z z'] [Hz Hz']%in_prod_iff. destruct (Hpos (z, z')) as [Hheavy | <-]; [|lra].
    apply Rmult_le_compat_l, Hshare; auto.
Qed.

Context {d gap : (X * Y) * (X * Y) -> R}.
Context (Hd : forall k, 0 <= d k /\ squared_distance K (fst (fst k)) (fst (snd k)) <= d k ^ 2) (Hgap : label_gaps L pi gap).

(** Both slopes belong to the first row's loss, at t1 and t2. The difference of these is the mean change, and ξ more. *)
Lemma one_pair c z z' : clamps (eval K e) (shift s1 - shift s2) c -> In z Z -> In z' Z -> 0 < pi (z, z') ->
  exists t1 t2 xi, subgradient (shifted L (snd z)) t1 (h1 z) /\ subgradient (shifted L (snd z)) t2 (h2 z')
  /\ Rabs xi <= F * d (z, z') + Rabs (gap (z, z')) /\ shrunk ((eval K e (fst z) + eval K e (fst z')) / 2 + c) (t1 - t2 - xi)
  /\ Rabs (eval K e (fst z) - eval K e (fst z')) <= d (z, z') * N.
Proof.
  intros Hclamp Hz Hz' Hheavy. destruct (Hd (z, z')) as [Hpos Hfar]. simpl in Hfar.
  pose proof (fun f => values_apart K HK f _ _ _ Hpos Hfar) as Hapart.
  set (u1 := eval K (expanded s1)). set (u2 := eval K (expanded s2)). set (x := fst z) in *. set (x' := fst z') in *.
  exists (u1 x + shift s1), (u2 x' + shift s2 - gap (z, z')), ((u1 x - u1 x' + (u2 x - u2 x')) / 2 + gap (z, z')).
  split; [now apply subgradient_at|]. split; [|split; [|split; [|apply Hapart]]].
  - intros t. generalize (proj1 (subgradient_at s2 z' Hz') (t + gap (z, z'))) (Hgap _ Hheavy t)
      (Hgap _ Hheavy (u2 x' + shift s2 - gap (z, z'))).
    replace (u2 x' + shift s2 - gap (z, z') + gap (z, z')) with (u2 x' + shift s2) by ring. unfold u2, x', h2, shifted.
    cbn [fst snd]. lra.
  - generalize (Hapart (expanded s1)) (Hapart (expanded s2)) (Rle_refl (Rabs (gap (z, z'))))
      (Rmult_le_compat_l _ _ _ Hpos (proj1 sizes)) (Rmult_le_compat_l _ _ _ Hpos (proj2 sizes)).
    fold u1 u2. rewrite !abs_le. lra.
  - unfold shrunk. destruct Hclamp as [-> | [[? H'] | [? H']]]; try generalize (H' x) (H' x');
      unfold e; rewrite !eval_sub; fold u1 u2; lra.
Qed.

Lemma lipschitz_energy {move_x move_y} :
  sum all_pairs (fun k => pi k * d k) <= move_x -> sum all_pairs (fun k => pi k * Rabs (gap k)) <= move_y ->
  2 * lam * N ^ 2 <= lip * unpaired * N + 2 * lip * (F * move_x + move_y).
Proof.
  intros Hx Hy. pose proof (proj1 HL) as Hlip. assert (HF : 0 <= F) by (generalize (norm_nonneg K (expanded s1)); lra).
  assert (HN : N <= 2 * F).
  { eapply Rle_trans; [now apply norm_triangle|]. rewrite norm_scale, Rabs_left; lra. }
  eapply Rle_trans; [apply (energy_by_pairs (fun k => 2 * lip * (F * d k + Rabs (gap k))))|].
  - intros c z z' Hc Hz Hz' Hheavy.
    destruct (one_pair c z z' Hc Hz Hz' Hheavy) as (t1 & t2 & xi & G1 & G2 & Hxi & Hshrunk & Hapart).
    set (m := F * d (z, z') + Rabs (gap (z, z'))) in *. assert (Hm : 0 <= m) by (generalize (Rabs_pos xi); lra).
    apply (shrunk_product _ _ (h1 z - h2 z') (Rabs (h1 z - h2 z') * m)) in Hshrunk; [|auto using Rmult_le_pos, Rabs_pos|].
    2: generalize (monotone _ _ _ _ _ G1 G2) (product_le (h1 z - h2 z') _ _ _ (Rle_refl _) Hxi); rewrite abs_le; lra.
    assert (Hwide : Rabs (eval K e (fst z) - eval K e (fst z')) <= 2 * m).
    { generalize (Rmult_le_compat_l _ _ _ (proj1 (Hd (z, z'))) HN) (Rabs_pos (gap (z, z'))). unfold m. lra. }
    assert (Hboth : Rabs (h1 z - h2 z') + Rabs (h1 z + h2 z') <= 2 * lip).
    { generalize (proj2 (subgradient_at s1 z Hz)) (proj2 (subgradient_at s2 z' Hz')). fold h1 h2. rewrite !abs_le. clear.
      cases; lra. }
    generalize (product_le (h1 z + h2 z') _ _ _ (Rle_refl _) Hwide) (Rmult_le_compat_l _ _ _ Hm Hboth). rewrite abs_le. lra.
  - apply Rplus_le_compat_l. eapply Rle_trans;
      [|apply Rmult_le_compat_l, Rplus_le_compat, Hy; [lra | apply Rmult_le_compat_l, Hx; easy]].
    termwise k. lra.
Qed.

Lemma smooth_energy {smooth move_x move_x_rms move_y_rms} : smooth_loss L smooth ->
  sum all_pairs (fun k => pi k * d k) <= move_x -> sqrt (sum all_pairs (fun k => pi k * d k ^ 2)) <= move_x_rms ->
  sqrt (sum all_pairs (fun k => pi k * gap k ^ 2)) <= move_y_rms ->
  2 * lam * N ^ 2 <= lip * (unpaired + move_x) * N + smooth * (F * move_x_rms + move_y_rms) ^ 2 / 4.
Proof.
  intros HM Hx Hx2 Hy2. pose proof (proj1 HM) as Hsmooth.
  assert (HF : 0 <= F) by (generalize (norm_nonneg K (expanded s1)); lra).
  eapply Rle_trans; [apply (energy_by_pairs (fun k => lip * N * d k + smooth / 4 * (F * d k + Rabs (gap k)) ^ 2))|].
  - intros c z z' Hc Hz Hz' Hheavy.
    destruct (one_pair c z z' Hc Hz Hz' Hheavy) as (t1 & t2 & xi & G1 & G2 & Hxi & Hshrunk & Hapart).
    set (m := F * d (z, z') + Rabs (gap (z, z'))) in *.
    apply (shrunk_product _ _ (h1 z - h2 z') (smooth / 4 * m ^ 2)) in Hshrunk; [|apply Rmult_le_pos, pow2_ge_0; lra|].
    + assert (Hboth : Rabs (h1 z + h2 z') <= 2 * lip).
      { generalize (proj2 (subgradient_at s1 z Hz)) (proj2 (subgradient_at s2 z' Hz')). fold h1 h2. rewrite !abs_le. lra. }
      generalize (product_le _ _ _ _ Hboth Hapart). rewrite abs_le. lra.
    + apply (Rmult_le_reg_l smooth); [easy|]. pose proof (product_le _ _ _ _ Hxi Hxi) as [_ Hsquare]%abs_le.
      generalize (smooth_cocoercive L _ _ HM _ _ _ _ G1 G2) (pow2_ge_0 (h1 z - h2 z' - smooth * xi / 2))
        (Rmult_le_compat_l _ _ _ (pow2_ge_0 smooth) Hsquare). lra.
  - erewrite sum_ext in Hy2 by (intros; now rewrite <- pow2_abs).
    pose proof (root_mean_square_triangle _ _ _ _ _ _ (proj1 Hpi) Hx2 Hy2 F HF) as Hsquares.
    apply (Rmult_le_compat_l (smooth / 4)) in Hsquares; [|lra].
    apply (Rmult_le_compat_l (lip * N)) in Hx; [|apply Rmult_le_pos, norm_nonneg; apply HL].
    eapply Rle_trans; [apply Rplus_le_compat_l; eapply Rle_trans; [|apply (Rplus_le_compat _ _ _ _ Hx Hsquares)] | lra].
    termwise k. lra.
Qed.
End Transport.

Lemma largest_root lam a b n : 0 < lam -> 2 * lam * n ^ 2 <= a * n + b -> n <= (a + sqrt (a ^ 2 + 8 * lam * b)) / (4 * lam).
Proof.
  intros Hlam H. apply le_div; [lra|]. enough (4 * lam * n - a <= sqrt (a ^ 2 + 8 * lam * b)) by lra.
  eapply Rle_trans; [apply Rle_abs|]. rewrite <- sqrt_Rsqr_abs. apply sqrt_le_1_alt. unfold Rsqr.
  apply (Rmult_le_compat_l lam) in H; lra.
Qed.
