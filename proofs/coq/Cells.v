(** A cell of an audit: the costs and the kernel's width vary, and the proposal runs bilinearly between four corners.
    s ∈ [0, 1] follows the factor on the costs, and t ∈ [0, 1] the factor q on squared distances. *)

From Stability Require Export Losses.

Definition linear (v : bool -> R) t := (1 - t) * v false + t * v true.
Definition bilinear (v : bool -> bool -> R) s t := linear (fun i => linear (v i) t) s.

Lemma bilinear_between v s t lo hi : 0 <= s <= 1 -> 0 <= t <= 1 -> (forall i j, lo <= v i j <= hi) ->
  lo <= bilinear v s t <= hi.
Proof.
  assert (H : forall v t, 0 <= t <= 1 -> (forall i, lo <= v i <= hi) -> lo <= linear v t <= hi).
  { clear. intros v t Ht H. generalize (H false) (H true). unfold linear. split; nra. }
  intros. apply H; auto.
Qed.

Lemma bilinear_sum {I} (rows : list I) a s t :
  sum rows (fun k => bilinear (fun i j => a i j k) s t) = bilinear (fun i j => sum rows (a i j)) s t.
Proof. unfold bilinear, linear. now rewrite sum_plus, !sum_scale, !sum_plus, !sum_scale. Qed.

(** a/C lies between its values at the corners, so a dual variable that is feasible at the corners is so throughout. *)
Theorem ratio_between a C s t lo hi : 0 <= s <= 1 -> 0 <= t <= 1 -> (forall i, 0 < C i) ->
  (forall i j, lo <= a i j / C i <= hi) -> lo <= bilinear a s t / linear C s <= hi.
Proof.
  intros Hs Ht HC H. assert (Hpos : 0 < linear C s) by (generalize (HC false) (HC true); unfold linear; nra).
  assert (Hside : forall i, lo * C i <= linear (a i) t <= hi * C i).
  { intros i. generalize (bilinear_between (fun _ j => a i j / C i) 0 t lo hi ltac:(lra) Ht (fun _ => H i)) (HC i).
    intros B ?.
    replace (linear (a i) t) with (bilinear (fun _ j => a i j / C i) 0 t * C i) by (unfold bilinear, linear; field; lra).
    split; nra. }
  enough (lo * linear C s <= bilinear a s t / linear C s * linear C s <= hi * linear C s) by (split; nra).
  replace (_ / _ * _) with (bilinear a s t) by (field; lra). generalize (Hside false) (Hside true). unfold bilinear.
  clear - Hs. unfold linear. intros. split; nra.
Qed.

(** * The parabola through t = 0, m and 1 *)

Definition curvature_of (g : R -> R) m := ((1 - m) * g 0 + m * g 1 - g m) / (m * (1 - m)).
Definition parabola (g : R -> R) m t := (1 - t) * g 0 + t * g 1 - t * (1 - t) * curvature_of g m.

Lemma third_derivative_vanishes g g1 g2 g3 a b c d :
  (forall t, derivable_pt_lim g t (g1 t) /\ derivable_pt_lim g1 t (g2 t) /\ derivable_pt_lim g2 t (g3 t)) ->
  a < b < c /\ c < d -> g a = 0 -> g b = 0 -> g c = 0 -> g d = 0 -> exists t, a < t < d /\ g3 t = 0.
Proof.
  intros H Horder ? ? ? ?.
  assert (Rolle : forall f f' a b, (forall t, derivable_pt_lim f t (f' t)) -> a < b -> f a = 0 -> f b = 0 ->
    exists t, a < t < b /\ f' t = 0).
  { clear. intros f f' a b H Hab ? ?. destruct (MVT_cor2 f f' a b Hab (fun t _ => H t)) as (t & ? & ?). exists t.
    split; nra. }
  destruct (Rolle g g1 a b) as (p & ? & ?), (Rolle g g1 b c) as (q & ? & ?), (Rolle g g1 c d) as (r & ? & ?); try apply H;
    try lra.
  destruct (Rolle g1 g2 p q) as (u & ? & ?), (Rolle g1 g2 q r) as (v & ? & ?); try apply H; try lra.
  destruct (Rolle g2 g3 u v) as (t & ? & ?); try apply H; try lra. exists t. lra.
Qed.

Lemma parabola_error g g1 g2 g3 B m t :
  (forall t, derivable_pt_lim g t (g1 t) /\ derivable_pt_lim g1 t (g2 t) /\ derivable_pt_lim g2 t (g3 t)) ->
  (forall t, 0 <= t <= 1 -> Rabs (g3 t) <= B) -> 0 < m < 1 -> 0 <= t <= 1 -> Rabs (g t - parabola g m t) <= B / 24.
Proof.
  intros H HB Hm Ht. assert (0 <= B) by (generalize (HB t Ht) (Rabs_pos (g3 t)); lra).
  assert (Hnodes : forall t, t = 0 \/ t = m \/ t = 1 -> g t - parabola g m t = 0)
    by (intros ? [-> | [-> | ->]]; unfold parabola, curvature_of; field; lra).
  destruct (decide (t = 0 \/ t = m \/ t = 1)) as [->%Hnodes | Hnew]; [rewrite Rabs_R0; lra|].
  set (c := (g t - parabola g m t) / (t * (1 - t) * (t - m))).
  assert (E : g t - parabola g m t = c * (t * (1 - t) * (t - m))) by (unfold c; field; lra). clearbody c.
  set (e := fun t => g t - parabola g m t - c * (t * (1 - t) * (t - m))).
  assert (e 0 = 0 /\ e m = 0 /\ e 1 = 0 /\ e t = 0) as (? & ? & ? & ?) by (unfold e; rewrite E, !Hnodes by auto; lra).
  assert (exists u, 0 < u < 1 /\ g3 u + 6 * c = 0) as (u & Hu & Eu).
  { set (k := curvature_of g m).
    pose proof (third_derivative_vanishes e (fun t =>
      g1 t + (g 0 - g 1) + (1 - 2 * t) * k + c * (3 * t * t - 2 * (1 + m) * t + m))
                  (fun t => g2 t - 2 * k + c * (6 * t - 2 * (1 + m))) (fun t => g3 t + 6 * c)) as Hroot.
    destruct (Rlt_dec t m); [apply (Hroot 0 t m 1) | apply (Hroot 0 m t 1)]; try lra;
      intros v; destruct (H v) as (? & ? & ?); unfold e, parabola; fold k; repeat split; differentiate; ring. }
  rewrite E. replace (B / 24) with (B / 6 * (/ 4 * 1)) by field.
  apply product_le; [generalize (HB u ltac:(lra)) | apply product_le; [generalize (pow2_ge_0 (t - / 2))|]]; rewrite !abs_le;
    clear - Eu Ht Hm; nra.
Qed.

(** s³e⁻ˢ is largest at s = 3, and e³ > 20. *)
Lemma cube_le_exp s : 0 <= s -> s ^ 3 * exp (- s) <= 27 / 20.
Proof.
  intros Hs. assert (He : 20 <= exp 1 ^ 3).
  { apply Rle_trans with ((163 / 60) ^ 3); [lra | apply pow_incr]. split; [lra|].
    eapply Rle_trans; [|apply (growing_ineq (E1 1) _) with (n := 5%nat); [|apply E1_cvg]].
    - unfold E1. cbn [sum_f_R0]. rewrite !fact_simpl, !mult_INR. simpl. lra.
    - intros n. unfold E1. rewrite tech5, pow1. generalize (Rinv_0_lt_compat _ (INR_fact_lt_0 (S n))). lra. }
  assert (H : (s / 3) ^ 3 <= exp (s / 3 - 1) ^ 3) by (apply pow_incr; generalize (exp_ineq1_le (s / 3 - 1)); lra).
  assert (E : exp (s / 3 - 1) ^ 3 * exp 1 ^ 3 * exp (- s) = 1).
  { transitivity (exp 0); [|apply exp_0]. simpl. rewrite !Rmult_1_r, <- !exp_plus. f_equal. lra. }
  apply (Rmult_le_compat _ _ 20 _ (pow_le (s / 3) 3 ltac:(lra)) ltac:(lra) H) in He.
  apply (Rmult_le_compat_r (exp (- s))) in He; [lra | left; apply exp_pos].
Qed.

(** One entry of a kernel that is a finite mixture of Gaussians, as q runs from q0 to q1. Each part has a weight and a
    squared distance. *)
Definition mixture (parts : list (R * R)) q0 q1 t :=
  sum parts (fun part => fst part * exp (- (snd part * (q0 + t * (q1 - q0))))).

Theorem mixture_near_parabola parts q0 q1 m t : (forall part, In part parts -> 0 <= fst part /\ 0 <= snd part) ->
  0 < q0 -> 0 < q1 -> 0 < m < 1 -> 0 <= t <= 1 ->
  Rabs (mixture parts q0 q1 t - parabola (mixture parts q0 q1) m t)
    <= 9 / 160 * (Rabs (q1 - q0) / Rmin q0 q1) ^ 3 * sum parts fst.
Proof.
  intros Hparts H0 H1 Hm Ht. set (g := fun d t => exp (- (d * (q0 + t * (q1 - q0))))).
  replace (_ - _) with (sum parts (fun part => fst part * (g (snd part) t - parabola (g (snd part)) m t))).
  2: { unfold parabola, curvature_of, mixture, Rdiv. rewrite (Rmult_comm _ (/ _)). symmetry. termwise part. unfold g. ring. }
  termwise part. destruct (Hparts part H) as [Hweight Hd]. rewrite (Rmult_comm (9 / 160 * _)).
  apply product_le; [rewrite Rabs_pos_eq; lra|]. set (d := snd part) in *. set (c := - d * (q1 - q0)).
  set (ratio := Rabs _ / _).
  replace (9 / 160 * _) with (ratio ^ 3 * (27 / 20) / 24) by field.
  apply (parabola_error (g d) (fun t => c * g d t) (fun t => c * c * g d t) (fun t => c ^ 3 * g d t)); try easy.
  - intros v. unfold g, c. repeat split; differentiate; ring.
  - intros v Hv. unfold g. set (q := q0 + v * _).
    assert (Hleast : 0 < Rmin q0 q1 <= q) by (unfold q; clear - H0 H1 Hv; cases; split; nra).
    assert (Hratio : 0 <= ratio) by (apply div_nonneg; [apply Rabs_pos | easy]).
    eapply Rle_trans; [|apply Rmult_le_compat_l, (cube_le_exp (d * q)); [now apply pow_le | apply Rmult_le_pos; lra]].
    rewrite <- Rmult_assoc, <- Rpow_mult_distr. apply product_le; [|rewrite Rabs_pos_eq; [lra | left; apply exp_pos]].
    rewrite <- RPow_abs. apply pow_incr. split; [apply Rabs_pos|]. replace (ratio * _) with (d * (ratio * q)) by ring.
    apply product_le; [rewrite Rabs_Ropp, Rabs_pos_eq; lra|].
    replace (Rabs (q1 - q0)) with (ratio * Rmin q0 q1) by (unfold ratio; field; lra). now apply Rmult_le_compat_l.
Qed.

(** * A value Σ K_k(t)·a_k + b anywhere in the cell: its chord, a bend, and what the parabola misses *)
Section Values.
Context {I : Type} (rows : list I) (K : I -> R -> R) (a : bool -> bool -> I -> R) (b : bool -> bool -> R) (m : R).

Definition chord i (j : bool) := sum rows (fun k => K k (if j then 1 else 0) * a i j k) + b i j.
Definition bend i j := sum rows (fun k => curvature_of (K k) m * a i j k + (K k 1 - K k 0) * (a i true k - a i false k)).

Theorem value_in_cell s t chord_lo chord_hi bend_lo bend_hi missed mass : 0 <= s <= 1 -> 0 <= t <= 1 ->
  (forall i j, chord_lo <= chord i j <= chord_hi) -> (forall i j, bend_lo <= - bend i j / 4 <= bend_hi) ->
    bend_lo <= 0 <= bend_hi ->
  0 <= missed -> (forall k, In k rows -> Rabs (K k t - parabola (K k) m t) <= missed) ->
  (forall i j, sum rows (fun k => Rabs (a i j k)) <= mass) ->
  chord_lo + bend_lo - missed * mass <= sum rows (fun k => K k t * bilinear (fun i j => a i j k) s t) + bilinear b s t
  <= chord_hi + bend_hi + missed * mass.
Proof.
  intros Hs Ht Hchord%(bilinear_between _ s t) Hbend%(bilinear_between _ s t) Hzero Hmissed Hnear Hmass; try easy.
  set (error := sum rows (fun k => (K k t - parabola (K k) m t) * bilinear (fun i j => a i j k) s t)).
  replace (sum rows _ + _) with (bilinear chord s t + 4 * (t * (1 - t)) * bilinear (fun i j => - bend i j / 4) s t + error).
  2: { unfold error, chord, bend, bilinear, linear, parabola. clear. induction rows as [|k l IH]; simpl; lra. }
  assert (Herror : Rabs error <= missed * mass).
  { eapply Rle_trans; [|apply Rmult_le_compat_l, (bilinear_between (fun i j => sum rows (fun k => Rabs (a i j k))) s t 0);
      try easy].
    2: split; [apply sum_nonneg; auto using Rabs_pos | apply Hmass].
    rewrite <- bilinear_sum. unfold error. termwise k. apply product_le; [auto|].
    assert (Hlinear : forall v u t, 0 <= t <= 1 -> (forall i, Rabs (v i) <= u i) -> Rabs (linear v t) <= linear u t).
    { clear. intros v u t Ht H. generalize (H false) (H true). unfold linear. rewrite !abs_le. split; nra. }
    apply Hlinear; [easy|]. intros i. apply Hlinear; [easy | intros; lra]. }
  assert (Hshare : 0 <= 4 * (t * (1 - t)) <= 1) by (generalize (pow2_ge_0 (t - / 2)); clear - Ht; split; nra).
  apply abs_le in Herror. revert Hbend Hshare. generalize (4 * (t * (1 - t))) (bilinear (fun i j => - bend i j / 4) s t).
  intros c v ? ?.
  assert (bend_lo <= c * v <= bend_hi) by (clear - Hbend Hshare Hzero; split; nra). lra.
Qed.
End Values.
