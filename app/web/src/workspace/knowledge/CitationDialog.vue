<script setup lang="ts">
import { ElDialog } from 'element-plus'
import { api } from '../../api/client'
import { useLoaded } from '../../api/loading'
import WhenLoaded from '../../components/WhenLoaded.vue'
import { t } from '../wording'
import PassageView from './PassageView.vue'

const { mark } = defineProps<{ mark: string }>()
const cited = useLoaded(() => api.get(`/knowledge/citations/${mark}`))
</script>

<template>
  <ElDialog :model-value="true" :title="t('source')" :width="640" align-center append-to-body>
    <WhenLoaded v-slot="{ value: passage }" :loaded="cited"><PassageView :passage /></WhenLoaded>
  </ElDialog>
</template>
